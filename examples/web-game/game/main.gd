extends Node
## Drag the drifting crate into the basket, and knock on the chest until it opens.

const KNOCKS_NEEDED := 3
const DRIFT_PER_SECOND := 40.0
const DRIFT_RANGE := 400.0

var _drift := 0.0
var _is_dragging := false
var _knocks := 0

@onready var _crate: Control = $Round/Crate
@onready var _state: PlaywrightStatePublisher = $RoundState


## This matters only in an export with the diagnostics feature, which publishes what it lists.
func _enter_tree() -> void:
	var policy := PlaywrightServiceModule.PlaywrightPayloadPolicy.new(
		["start_button", "crate", "basket", "chest"],
		[],
		{"round_started": [], "crate_dropped": ["in_basket"], "chest_opened": ["knocks"]},
		{"round": ["crates", "chest_open"]}
	)
	PlaywrightService.configure(
		PlaywrightServiceModule.PlaywrightConfig.new(true, false, false, 1000, 500, policy)
	)


func _process(delta: float) -> void:
	if not _is_dragging:
		_drift += DRIFT_PER_SECOND * delta
		_crate.position = Vector2(40.0 + pingpong(_drift, DRIFT_RANGE), 40.0)


func _on_start_pressed() -> void:
	$Menu.hide()
	$Round.show()
	PlaywrightService.emit_event("round_started")


func _on_crate_input(event: InputEvent) -> void:
	if event is InputEventMouseMotion and _is_dragging:
		_crate.position += (event as InputEventMouseMotion).position - _crate.size / 2.0
	elif event is InputEventMouseButton:
		_is_dragging = event.is_pressed()
		if not _is_dragging:
			_drop()


func _on_chest_pressed() -> void:
	_knocks += 1
	if _knocks == KNOCKS_NEEDED:
		$Round/Chest.text = "Open"
		_state.set_value("chest_open", true)
		PlaywrightService.emit_event("chest_opened", {"knocks": _knocks})


func _drop() -> void:
	var basket: Control = $Round/Basket
	var in_basket := basket.get_rect().has_point(_crate.get_rect().get_center())
	if in_basket:
		_state.set_value("crates", _state.state["crates"] + 1)
	PlaywrightService.emit_event("crate_dropped", {"in_basket": in_basket})
