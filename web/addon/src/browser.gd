extends RefCounted
## The one way into the page. Only the fixed receiver is ever evaluated: data crosses as JSON text.

const RECEIVER := r"""(() => {
	const owner = Math.random().toString(36).slice(2);
	const elements = new Map();
	const inputs = ["pointerdown", "keydown"];
	// The engine's own configuration is in scope, and knows which canvas is the game's.
	const canvas = typeof GodotConfig === "object" ? GodotConfig.canvas : null;
	const fire = (name, detail) => window.dispatchEvent(new CustomEvent(name, { detail }));
	let seq = window.godotEvents?.at(-1)?.seq ?? 0;
	const noteInput = () => { receiver.seqAtInput = seq; };
	// Godot writes \v, which JSON lacks, and leaves other control characters bare.
	const parse = (text) => JSON.parse(text.replace(/\\[\\v]|[\x00-\x1f]/g, (found) =>
		found === "\\\\" ? found : JSON.stringify(found === "\\v" ? "\v" : found).slice(1, -1)));
	const handlers = {
		elements({ changed, removed, width, height }) {
			removed.forEach((key) => elements.delete(key));
			Object.entries(changed).forEach(([key, entry]) => elements.set(key, entry));
			window.godotElements = Object.fromEntries(elements);
			window.godotElementsViewport = { width, height };
			fire("godot-elements-updated", {
				elements: window.godotElements, viewport_width: width, viewport_height: height,
			});
		},
		event({ record, log, max, trim }) {
			record.seq = ++seq;
			if (log) console.log("[GD_PLAYWRIGHT_EVENT]", record);
			window.godotEvents ??= [];
			if (max > 0 && trim > 0 && window.godotEvents.length >= max) {
				window.godotEvents = window.godotEvents.slice(-trim);
			}
			window.godotEvents.push(record);
			fire("godot-event", record);
		},
		state({ name, value }) {
			window.godotTestState = { ...window.godotTestState, [name]: value };
		},
		clear_state({ name }) {
			delete window.godotTestState?.[name];
		},
		close() {
			inputs.forEach((name) => window.removeEventListener(name, noteInput, true));
			if (window.__gdPlaywrightOwner !== owner) return;
			window.__gdPlaywrightEventWaiters?.forEach((waiter) => waiter.cancel());
			[
				"godotElements", "godotElementsViewport", "godotEvents", "godotTestState",
				"__gdPlaywright", "__gdPlaywrightOwner", "__gdPlaywrightEventWaiters",
			].forEach((name) => delete window[name]);
			fire("gd-playwright-cleanup", { owner });
		},
	};
	const receiver = {
		canvas,
		seqAtInput: seq,
		receive: (kind, text) => handlers[kind](parse(text)),
		obstacle(key) {
			const answer = { obstacle: "" };
			if (elements.has(key)) receiver.ask(key, answer);
			return answer.obstacle;
		},
	};
	inputs.forEach((name) => window.addEventListener(name, noteInput, true));
	window.__gdPlaywrightOwner = owner;
	window.__gdPlaywright = receiver;
})()"""

## Given a key, it says what keeps a click from that element.
var find_obstacle: Callable

var _receiver: JavaScriptObject
## The page can call it only while a reference is held here.
var _callback: JavaScriptObject


## The page gets its first global with the first message, and not before.
func send(kind: String, message: Dictionary) -> void:
	if _receiver == null:
		JavaScriptBridge.eval(RECEIVER)
		_receiver = JavaScriptBridge.get_interface("__gdPlaywright")
		_callback = JavaScriptBridge.create_callback(_answer)
		_receiver.set("ask", _callback)
	_receiver.call("receive", kind, JSON.stringify(message, "", false, true))


func close() -> void:
	if _receiver != null:
		send("close", {})
	_receiver = null
	_callback = null


## A callback's result is lost on its way to JavaScript, so the answer goes into an argument.
func _answer(arguments: Array) -> void:
	var answer: JavaScriptObject = arguments[1]
	answer.set("obstacle", find_obstacle.call(str(arguments[0])))
