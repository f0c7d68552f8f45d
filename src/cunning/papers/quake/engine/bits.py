"""The protocol's bits: one fixed Huffman code for all messages, and an adaptive one for the connect packet."""

from dataclasses import dataclass

from cunning.base.errors import EngineError

# For each byte: the highest set bit marks the length, and the bits below it are the code, sent lowest first.
_FIXED = """
006 03b 0c8 0ec 1a1 111 090 07f 035 0b4 0e9 08b 093 06d 139 2ac
0a5 258 3f0 3f8 5dd 7f3 62b 723 2f4 58d 4ab 763 5eb 143 24f 1d4
077 4d3 244 6cd 7c5 7f9 70d 7cd 294 5ac 433 414 671 6f0 3f4 178
0a7 1c3 1ef 397 153 1b1 20d 361 207 2f1 399 591 523 2bc 344 5f3
1cf 0d0 0fc 084 121 151 280 270 33d 463 6d7 771 39d 6ab 5c7 733
32c 49d 56b 76b 5d3 571 5e3 633 4d7 6cb 370 2a8 2c7 305 2eb 1d8
2f3 13c 3ab 38f 297 0b0 141 34f 05c 128 2bd 2c4 198 28f 10c 1b3
185 18c 147 179 0d9 0c0 117 119 14b 1e1 1a3 173 16f 0e8 088 0e5
05f 0a9 0cc 0fd 10f 183 101 187 167 1e7 157 174 3cb 3c4 281 24d
331 563 380 7d7 42b 545 46b 43d 72b 4f9 4e3 645 52b 431 7eb 5b9
314 5f9 533 42c 6dd 5c1 71d 5d1 338 461 6e3 745 66b 4cd 4cb 54d
238 7c1 63d 7bc 4c5 7ac 7e3 699 7d3 614 603 5bc 69d 781 663 48d
154 303 15d 060 089 7c7 707 1b8 3f1 62c 445 403 51d 5c5 74d 41d
200 7b9 4dd 581 50d 4b9 5cd 794 5bd 594 78d 558 7bd 4c1 7dd 4f8
2d1 291 499 6f8 423 471 6d3 791 0c9 631 507 661 623 118 605 6c1
5d7 4f0 6c5 700 7d1 7a8 61d d00 405 758 6f9 5a8 6b9 68d 0af 064
"""
_MAX_CODE_BITS, _MAX_STRING = 11, 8192
_CODES = [(code ^ (1 << (bits := code.bit_length() - 1)), bits) for code in (int(word, 16) for word in _FIXED.split())]
_BYTES = {
    code | rest << bits: (byte, bits)
    for byte, (code, bits) in enumerate(_CODES)
    for rest in range(1 << _MAX_CODE_BITS - bits)
}
# By width: the low bits that are sent raw, their mask, where each coded byte goes, and any sign bit.
_LAYOUTS = {
    width: (size & 7, (1 << (size & 7)) - 1, tuple(range(size & 7, size, 8)), (width < 0) << size - 1)
    for size in range(1, 33)
    for width in (size, -size)
}


class DamagedPacket(EngineError):
    def __init__(self, cause: str) -> None:
        super().__init__(f"a packet from the game's server is damaged: {cause}")


class BitReader:
    def __init__(self, data: bytes) -> None:
        self._bits = int.from_bytes(data, "little") | 1 << 8 * len(data)  # the top bit marks the end

    def flag(self) -> int:
        bit, self._bits = self._bits & 1, self._bits >> 1
        if not self._bits:
            raise DamagedPacket("it ends too soon")
        return bit

    def skip(self, limit: int) -> int:
        """Pass over flags that are 0, and the 1 after them, but no more than `limit`. Returns how many were 0."""
        bits = self._bits
        zeros = (bits & -bits).bit_length() - 1
        self._bits = bits >> (limit if zeros >= limit else zeros + 1)
        if not self._bits:
            raise DamagedPacket("it ends too soon")
        return zeros

    def number(self, width: int) -> int:
        """A negative width stands for a signed number."""
        bits, (raw, mask, shifts, sign) = self._bits, _LAYOUTS[width]
        value, bits = bits & mask, bits >> raw
        try:
            for shift in shifts:
                byte, length = _BYTES[bits & 0x7FF]
                value, bits = value | byte << shift, bits >> length
        except KeyError:
            raise DamagedPacket("it holds a code that stands for no byte") from None
        if not bits:
            raise DamagedPacket("it ends too soon")
        self._bits = bits
        return value - 2 * (value & sign)

    def string(self) -> str:
        text = bytearray()
        while byte := self.number(8):
            text.append(ord(".") if byte == ord("%") or byte > 127 else byte)
            if len(text) > _MAX_STRING:
                raise DamagedPacket("a string has no end")
        return text.decode()


class BitWriter:
    def __init__(self) -> None:
        self._bits = self._length = 0

    def raw(self, value: int, width: int) -> None:
        self._bits |= (value & (1 << width) - 1) << self._length
        self._length += width

    def number(self, value: int, width: int) -> None:
        raw, mask, shifts, _ = _LAYOUTS[width]
        bits, length = self._bits | (value & mask) << self._length, self._length + raw
        for shift in shifts:
            code, size = _CODES[value >> shift & 255]
            bits, length = bits | code << length, length + size
        self._bits, self._length = bits, length

    def string(self, text: str) -> None:
        for byte in (*text.encode("ascii", "replace"), 0):
            self.number(byte, 8)

    def packed(self) -> bytes:
        return self._bits.to_bytes(self._length // 8 + 1, "little")


@dataclass(eq=False)
class _Node:
    weight: int
    parent: "_Node | None"
    children: list["_Node"]


def compress(data: bytes) -> bytes:
    """Adaptive Huffman coding (Faller, Gallager and Knuth), after two bytes for the uncompressed length."""
    escape, out = _Node(0, None, []), BitWriter()
    ranks, leaves = [escape], dict[int, _Node]()  # the lightest first
    for byte in data:
        for bit in _path(leaves.get(byte, escape)):
            out.raw(bit, 1)
        if byte in leaves:
            _count(leaves[byte], ranks)
            continue
        for shift in range(7, -1, -1):
            out.raw(byte >> shift, 1)
        inner = _Node(1, escape.parent, [])
        if inner.parent:
            inner.parent.children[inner.parent.children.index(escape)] = inner
        leaves[byte], escape.parent = _Node(1, inner, []), inner
        inner.children, ranks[1:1] = [escape, leaves[byte]], [leaves[byte], inner]
        _count(inner.parent, ranks)
    return len(data).to_bytes(2, "big") + out.packed()


def _path(node: _Node) -> list[int]:
    return [*_path(node.parent), node.parent.children.index(node)] if node.parent else []


def _count(node: _Node | None, ranks: list[_Node]) -> None:
    if node is None:
        return
    at = top = ranks.index(node)
    while top + 1 < len(ranks) and ranks[top + 1].weight == node.weight:
        top += 1
    other = ranks[top]
    if other not in (node, node.parent) and node.parent and other.parent:
        own, theirs = node.parent.children.index(node), other.parent.children.index(other)
        node.parent.children[own], other.parent.children[theirs] = other, node
        node.parent, other.parent = other.parent, node.parent
    ranks[at], ranks[top] = other, node
    node.weight += 1
    _count(node.parent, ranks)
    if node.parent and ranks[(at := ranks.index(node)) - 1] is node.parent:
        ranks[at - 1], ranks[at] = node, node.parent
