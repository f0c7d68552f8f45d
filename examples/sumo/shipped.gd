# Takes the place of cunning.gd once the brains have been exported, so that the game needs no Python.
extends Reference

var _brains = {}
var _agents = {}


static func is_exported():
	return ResourceLoader.exists("res://wrestler.gd") and ResourceLoader.exists("res://bull.gd")


func open():
	return true


func ask(calls):
	var results = []
	for each in calls:
		results.append(call("_" + each.call, each))
	return results


func _create(order):
	var brain = load("res://%s.gd" % order.brain)
	var agent = brain.new(randi())
	agent.learning = brain.Learn.FROM_OUTCOMES if order.has("learn") else brain.Learn.NOTHING
	agent.win_rate = order.get("win_rate", 0.0)
	_brains[order.agent] = brain
	_agents[order.agent] = agent


func _decide(order):
	var brain = _brains[order.agent]
	var scene = brain.Scene.new()
	_fill(scene.me, order.scene["self"])
	scene.me.unusable.charge = order.scene["self"].unusable.has("charge")
	for seen in order.scene.rival:
		scene.rival.append(_fill(brain.Thing.new(), seen))
	var decision = _agents[order.agent].decide(scene, order.now)
	return {"action": decision.name if decision.action != brain.Action.NONE else null}


# `set` passes over a sense that this brain does not have.
func _fill(thing, senses):
	for name in senses:
		if name != "unusable":
			thing.set(name, senses[name])
	return thing


func _finish(order):
	_agents[order.agent].finish(order.result)


func _save(order):
	var file = File.new()
	if file.open("user://%s.json" % order.name, File.WRITE) == OK:
		file.store_line(to_json(_agents[order.agent].state()))


func _load(order):
	var file = File.new()
	if file.open("user://%s.json" % order.name, File.READ) == OK:
		_agents[order.agent].restore(parse_json(file.get_as_text()))
