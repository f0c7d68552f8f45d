# A connection to Cunning. Copy this file into your own game.
extends Reference

const NEWLINE = 10

var _peer = StreamPeerTCP.new()


# To the port in CUNNING_PORT, or else to that of `cunning serve`. Returns whether it worked.
func open():
	var port = OS.get_environment("CUNNING_PORT")
	_peer.connect_to_host("127.0.0.1", int(port) if port else 7411)
	while _peer.get_status() == StreamPeerTCP.STATUS_CONNECTING:
		OS.delay_msec(5)
	if _peer.get_status() != StreamPeerTCP.STATUS_CONNECTED:
		return false
	_peer.set_no_delay(true)
	return true


# A result for each call. Null if Cunning has gone, or has refused any of them.
func ask(calls):
	_peer.put_data((to_json({"format": 1, "calls": calls}) + "\n").to_utf8())
	var line = PoolByteArray()
	while line.size() == 0 or line[line.size() - 1] != NEWLINE:
		var read = _peer.get_data(int(max(_peer.get_available_bytes(), 1)))
		if read[0] != OK:
			return null
		line.append_array(read[1])
	var reply = parse_json(line.get_string_from_utf8())
	for result in reply.get("results", [reply]):
		if result.has("error"):
			printerr("Cunning: ", result.error)
			return null
	return reply.results
