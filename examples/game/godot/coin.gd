class_name Coin
extends Area2D

@export var value: int = 1


func _ready() -> void:
	body_entered.connect(_on_body_entered)


func _on_body_entered(body: Node2D) -> void:
	if body is Player:
		(body as Player).collect(value)
		Score.add(value)
		queue_free()
