class_name Player
extends Node2D
## Jumps twice, and lands half a second after a jump.

signal landed(height: float)

var jumps_left: int = 2
var _air_time: float = 0.0


func _physics_process(delta: float) -> void:
	if Input.is_action_just_pressed("jump"):
		jump()
	if _air_time > 0.0:
		_air_time -= delta
		if _air_time <= 0.0:
			jumps_left = 2
			landed.emit(1.5)


func jump() -> void:
	if jumps_left == 0:
		push_error("no jump is left")
		return
	jumps_left -= 1
	_air_time = 0.5
