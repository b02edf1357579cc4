extends Node

signal changed(coins: int)

var coins: int = 0


func add(amount: int) -> void:
	coins += amount
	changed.emit(coins)
