class_name GdextestContext
extends RefCounted
## What a test can ask of gdextest. It stays on the main thread.
##
## A call that cannot be carried out fails the test at the caller's line.

@warning_ignore_start("inferred_declaration")
const GdextestCalls := preload("calls.gd")


## Await it to let this many process frames run.
func frames(count: int) -> Signal:
	return GdextestWait.new("frames", count).done()


## Await it to let this many physics steps run.
func physics_frames(count: int) -> Signal:
	return GdextestWait.new("physics_frames", count).done()


## Await it to let game time pass, until a [Timer] of this length would have fired.
func seconds(length: float) -> Signal:
	return GdextestWait.new("seconds", length).done()


## Await it to let seconds pass on the wall clock, with frames in real time.
func sleep(length: float) -> Signal:
	return GdextestWait.new("sleep", length).done()


## A wait until the condition gives true, as in [code]await ctx.until(f).within(2.0)[/code].
func until(condition: Callable) -> GdextestWait:
	return GdextestWait.new("until", condition)


## A wait for the next emission, as in [code]await ctx.signal_of(a, "b").within(2.0)[/code].
func signal_of(emitter: Object, signal_name: StringName) -> GdextestWait:
	return GdextestWait.new("signal_of", [GdextestCalls.id_of(emitter), signal_name])


## Await it to get the window's next drawn frame as an [Image]. The test needs the tag "render".
func screenshot() -> Signal:
	return GdextestWait.new("screenshot", 0).done()


## Await it to get the viewport's next drawn frame as an [Image].
func screenshot_of(viewport: Viewport) -> Signal:
	# An id of 0 would stand for the window.
	var id: int = viewport.get_instance_id() if viewport else -1
	return GdextestWait.new("screenshot", id).done()


func tree() -> SceneTree:
	return Engine.get_main_loop() as SceneTree


## Adds the node under the root, and frees it at teardown.
func add_child(node: Node) -> Node:
	GdextestCalls.tell(&"add_child", [GdextestCalls.id_of(node)])
	return node


## Instances a scene outside the tree, and frees it at teardown.
func instantiate(path: String) -> Node:
	return GdextestCalls.ask(&"instantiate", [path, false])


## Instances a scene, makes it the tree's current scene, and frees it at teardown.
func mount_scene(path: String) -> Node:
	return GdextestCalls.ask(&"instantiate", [path, true])


## Frees the object at teardown, unless it is gone by then.
func autofree(object: Object) -> Object:
	GdextestCalls.tell(&"autofree", [GdextestCalls.id_of(object)])
	return object


## Runs after the test, however that ended. Teardowns run last in, first out, and cannot await.
func add_teardown(teardown: Callable) -> void:
	GdextestCalls.tell(&"add_teardown", [teardown])


## Fails the test if the object is still alive after the teardowns.
func track_object(object: Object) -> void:
	GdextestCalls.tell(&"track", [GdextestCalls.id_of(object), false])


## Fails the test if the object has more references after the teardowns than it has now.
## For an object that this test made, the variable that is passed is expected to be gone too.
func track_ref(counted: RefCounted) -> void:
	var id: int = GdextestCalls.id_of(counted)
	# This argument is a reference too.
	counted = null
	GdextestCalls.tell(&"track", [id, true])


## Allows one engine error that contains the text, and fails if none comes.
func expect_error(text: String) -> void:
	GdextestCalls.tell(&"expect_error", [text])


## Lets the game quit during this test, and fails if it does not.
func expect_quit() -> void:
	GdextestCalls.tell(&"expect_quit")


## Starts recording a signal's emissions, until the test ends.
func watch(emitter: Object, signal_name: StringName) -> GdextestWatchedSignal:
	return GdextestWatchedSignal.new(GdextestCalls.id_of(emitter), signal_name)


func input() -> GdextestInput:
	return GdextestInput.new()
