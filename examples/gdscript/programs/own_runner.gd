extends SceneTree
## A runner of the project's own, which gdextest starts as one test.


func _initialize() -> void:
	var checks: int = OS.get_cmdline_user_args()[0].to_int()
	var failures: int = 0
	for check: int in checks:
		var player: Player = Player.new()
		player.jump()
		failures += int(player.jumps_left != 1)
		player.free()
	print("%d checks passed" % (checks - failures))
	quit(failures)
