# You against a wrestler, exported or from `cunning serve`, which learns, remembers you, and keeps to winning half the bouts.
# With SUMO_BOUTS set, a second agent takes your place for that many bouts.
extends Node2D

const Bout = preload("bout.gd")
const Shipped = preload("shipped.gd")
const KEYS = {"ui_up": "charge", "ui_left": "sidestep", "ui_right": "sidestep", "ui_down": "centre"}
const SCALE = 28.0

var cunning = Shipped.new() if Shipped.is_exported() else preload("cunning.gd").new()
var bout = Bout.new(0)
var outcomes = []
var stand_in_bouts = int(OS.get_environment("SUMO_BOUTS"))
var waited = 0.0


func _ready():
	randomize()
	var calls = [
		{"call": "create", "agent": "rival", "brain": "wrestler", "learn": "outcomes", "win_rate": 0.5},
		{"call": "load", "agent": "rival", "name": "player-1"},
	]
	if stand_in_bouts:
		calls.append({"call": "create", "agent": "stand-in", "brain": "bull"})
	if not cunning.open() or cunning.ask(calls) == null:
		_leave("Start the brains first: cunning serve wrestler.brain bull.brain")


func _process(delta):
	waited += delta
	if waited < Bout.STEP:
		return
	waited = fmod(waited, Bout.STEP)
	var calls = [{"call": "decide", "agent": "rival", "scene": bout.scene(1), "now": bout.now}]
	if stand_in_bouts:
		calls.append({"call": "decide", "agent": "stand-in", "scene": bout.scene(0), "now": bout.now})
	var decisions = cunning.ask(calls)
	if decisions == null:
		_leave("The connection to Cunning has failed.")
		return
	var outcome = bout.step([decisions[1].action if stand_in_bouts else _pressed(), decisions[0].action])
	if outcome != null:
		_end_bout(outcome)
	$Score.text = "You (blue) %d, the rival %d\nUp charges, left or right sidesteps, down heads for the centre" % [
		outcomes.count(1), outcomes.count(-1)
	]
	update()


func _draw():
	var middle = get_viewport_rect().size / 2
	draw_circle(middle, bout.radius * SCALE, Color.wheat)
	for side in 2:
		var colour = [Color.royalblue, Color.firebrick][side].lightened(0.6 - 0.006 * bout.wrestlers[side].breath)
		draw_circle(middle + bout.wrestlers[side].at * SCALE, Bout.BODY * SCALE, colour)


func _pressed():
	for key in KEYS:
		if Input.is_action_pressed(key):
			return KEYS[key]
	return "brace"


func _end_bout(outcome):
	outcomes.append(outcome)
	bout = Bout.new(randi())
	var saved = cunning.ask([
		{"call": "finish", "agent": "rival", "result": -outcome},
		{"call": "save", "agent": "rival", "name": "player-1"},
	])
	if saved != null and outcomes.size() == stand_in_bouts:
		_leave("Played %d bouts, of which the rival won %d." % [outcomes.size(), outcomes.count(-1)])


func _leave(message):
	print(message)
	set_process(false)
	get_tree().quit()
