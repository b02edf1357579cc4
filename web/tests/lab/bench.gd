extends RefCounted
## Microseconds a frame, with one of 1,000 tagged nodes moving. The two ways take turns.

const Scenes := preload("scenes.gd")


static func run(scenes: Scenes, frames: int) -> Dictionary:
	var map: ElementMapService = PlaywrightService.get_element_map()
	var whole := {}
	for key: String in map.get_all_keys():
		whole[key] = map.get_entry(key).to_dict()
	var json := JavaScriptBridge.get_interface("JSON")
	var spent := {"change": 0.0, "stringify": 0.0, "parse": 0.0}
	for frame: int in frames:
		scenes.crowd[frame % scenes.crowd.size()].position.x += 1.0
		var start := Time.get_ticks_usec()
		map.call("_end_frame")
		var sent := Time.get_ticks_usec()
		var text := JSON.stringify(whole)
		var written := Time.get_ticks_usec()
		json.call("parse", text)
		spent["change"] += float(sent - start) / frames
		spent["stringify"] += float(written - sent) / frames
		spent["parse"] += float(Time.get_ticks_usec() - written) / frames
	return spent
