extends GdextestSuite

static var kept: Array = []


func test_an_engine_error() -> void:
	ctx.tree().root.get_node("Missing")


func test_an_error_that_never_comes() -> void:
	ctx.expect_error("anything")


func test_a_missing_scene() -> void:
	ctx.instantiate("res://missing.tscn")


func test_a_tracked_object() -> void:
	var node: Node = Node.new()
	ctx.track_object(node)


func test_a_tracked_reference() -> void:
	var resource: Resource = Resource.new()
	ctx.track_ref(resource)
	kept.append(resource)


func test_a_crash() -> void:
	OS.crash("on purpose")


func test_a_quit() -> void:
	ctx.tree().quit()
	await ctx.frames(2)


func test_a_leak() -> void:
	Node2D.new()


func test_a_node_left_in_the_tree() -> void:
	ctx.tree().root.add_child(Node.new())


func test_that_passes() -> void:
	expect_eq(kept, [])


func test_freeing_the_root() -> void:
	ctx.autofree(ctx.tree().root)
