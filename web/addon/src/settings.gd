extends RefCounted
## The project settings under `gd_playwright/`.

const PREFIX := "gd_playwright/"
const DEFAULTS: Dictionary[String, Variant] = {
	"enabled": false,
	"test_mode": false,
	"log_events": true,
	"event_buffer_max": 1000,
	"event_buffer_trim": 500,
}


static func read(setting: String) -> Variant:
	if ProjectSettings.has_setting(PREFIX + setting):
		return ProjectSettings.get_setting_with_override(PREFIX + setting)
	return DEFAULTS[setting]


## Shows them in the editor. One that keeps its default is never saved to project.godot.
static func declare() -> void:
	for setting: String in DEFAULTS:
		var path := PREFIX + setting
		if not ProjectSettings.has_setting(path):
			ProjectSettings.set_setting(path, DEFAULTS[setting])
		ProjectSettings.set_initial_value(path, DEFAULTS[setting])
		ProjectSettings.set_as_basic(path, true)
		ProjectSettings.add_property_info({"name": path, "type": typeof(DEFAULTS[setting])})
