# Five bouts of the wrestler against the bull: by their exports if there are any, or else by `cunning serve`.
extends SceneTree

const Bout = preload("bout.gd")
const Shipped = preload("shipped.gd")

var cunning = Shipped.new() if Shipped.is_exported() else preload("cunning.gd").new()


func _init():
	var calls = [{"call": "create", "agent": 0, "brain": "wrestler"}, {"call": "create", "agent": 1, "brain": "bull"}]
	if cunning.open() and cunning.ask(calls) != null:
		for number in 5:
			_play(number)
	quit()


func _play(number):
	var bout = Bout.new(number)
	var outcome = null
	while outcome == null:
		var calls = []
		for side in 2:
			calls.append({"call": "decide", "agent": side, "scene": bout.scene(side), "now": bout.now})
		var decisions = cunning.ask(calls)
		outcome = bout.step([decisions[0].action, decisions[1].action])
	print("Bout %d: %+d after %.1f s" % [number + 1, outcome, bout.now])
