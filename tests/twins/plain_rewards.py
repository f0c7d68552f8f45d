"""Section 5.3 of the thesis, written plainly for one character."""


class PlainLearner:
    def __init__(self, weights, rewards, scales, first_rate, last_rate, most_count, half_life):
        self.weights, self.rewards, self.scales = list(weights), rewards, scales
        self.rates, self.half_life = (first_rate, last_rate, most_count), half_life
        self.counts, self.peaks, self.peaks_at = [0] * len(weights), [0.0] * len(scales), 0.0
        self.models, self.current = [], None

    def act(self, rule, target, now, end, totals):
        if self.current and (self.current["rule"], self.current["target"]) == (rule, target):
            self.current["end"] = max(self.current["end"], end)
        else:
            self.current = {"rule": rule, "target": target, "start": now, "end": end, "totals": list(totals)}
            self.models.append(self.current)

    def pass_time(self, now, totals):
        for model in [model for model in self.models if model["end"] <= now]:
            self.models = [other for other in self.models if other is not model]
            self.current = None if model is self.current else self.current
            rule = model["rule"]
            first, last, most = self.rates
            rate = last + max(0, (first - last) * (most - self.counts[rule]) / most)
            reward = min(1, max(0, self.rewards[rule](*self._statistics(model, now, totals))))
            self.weights[rule] += rate * (reward - self.weights[rule])
            self.counts[rule] += 1

    def _statistics(self, model, now, totals):
        per_second = [
            (new - old) / max(1, now - model["start"]) for new, old in zip(totals, model["totals"], strict=True)
        ]
        decay = 2 ** (-(now - self.peaks_at) / self.half_life)
        self.peaks = [max(peak * decay, abs(value)) for peak, value in zip(self.peaks, per_second, strict=True)]
        self.peaks_at = now
        for scale, value, peak in zip(self.scales, per_second, self.peaks, strict=True):
            relative = value / peak if peak else 0
            yield {"SHARE": value, "PEAK": relative, "SIGNED_PEAK": (1 + relative) / 2}[scale]
