extends RefCounted
## Compares any two values. GDScript's own operators raise an error for unlike types.

const _NUMBERS: Array[int] = [TYPE_INT, TYPE_FLOAT]
const _TEXTS: Array[int] = [TYPE_STRING, TYPE_STRING_NAME, TYPE_NODE_PATH]
const _ORDERED: Array[int] = [
	TYPE_BOOL,
	TYPE_STRING,
	TYPE_VECTOR2,
	TYPE_VECTOR2I,
	TYPE_VECTOR3,
	TYPE_VECTOR3I,
	TYPE_VECTOR4,
	TYPE_VECTOR4I,
]
## For each type that is made of numbers, the indices or names of its parts.
const _PARTS: Dictionary[int, Array] = {
	TYPE_VECTOR2: [0, 1],
	TYPE_VECTOR2I: [0, 1],
	TYPE_VECTOR3: [0, 1, 2],
	TYPE_VECTOR3I: [0, 1, 2],
	TYPE_VECTOR4: [0, 1, 2, 3],
	TYPE_VECTOR4I: [0, 1, 2, 3],
	TYPE_QUATERNION: [0, 1, 2, 3],
	TYPE_COLOR: [0, 1, 2, 3],
	TYPE_RECT2: ["position", "size"],
	TYPE_RECT2I: ["position", "size"],
	TYPE_AABB: ["position", "size"],
	TYPE_PLANE: ["normal", "d"],
	TYPE_BASIS: [0, 1, 2],
	TYPE_TRANSFORM2D: [0, 1, 2],
	TYPE_TRANSFORM3D: ["basis", "origin"],
	TYPE_PROJECTION: [0, 1, 2, 3],
}


static func are_equal(left: Variant, right: Variant) -> bool:
	if typeof(left) == typeof(right) or _are_both(_NUMBERS, left, right):
		return left == right or _have_equal_items(left, right)
	if _are_lists(left, right):
		return _have_equal_items(left, right)
	if _are_both(_TEXTS, left, right):
		return str(left) == str(right)
	return left == null and right == null


## A NaN has none.
static func have_order(left: Variant, right: Variant) -> bool:
	if left is Array and right is Array:
		var is_ordered: Callable = func(at: int) -> bool:
			return have_order(left[at], right[at])
		return range(mini(len(left), len(right))).all(is_ordered)
	var are_alike: bool = typeof(left) == typeof(right) and typeof(left) in _ORDERED
	return are_alike or (_are_both(_NUMBERS, left, right) and (left < right or left >= right))


static func are_near(left: Variant, right: Variant, tolerance: float) -> bool:
	if _are_both(_NUMBERS, left, right):
		return left == right or abs(left - right) <= tolerance
	var parts: Array
	if _are_lists(left, right) and len(left) == len(right):
		parts = range(len(left))
	elif typeof(left) == typeof(right) and typeof(left) in _PARTS:
		parts = _PARTS[typeof(left)]
	else:
		return false
	for part: Variant in parts:
		if not are_near(left[part], right[part], tolerance):
			return false
	return true


## Inside an Array or a Dictionary, the engine takes 1 and 1.0 to differ.
static func _have_equal_items(left: Variant, right: Variant) -> bool:
	if not (_are_lists(left, right) or left is Dictionary) or len(left) != len(right):
		return false
	for key: Variant in left if left is Dictionary else range(len(left)):
		if (left is Dictionary and key not in right) or not are_equal(left[key], right[key]):
			return false
	return true


## Each is an Array or a packed array.
static func _are_lists(left: Variant, right: Variant) -> bool:
	return typeof(left) >= TYPE_ARRAY and typeof(right) >= TYPE_ARRAY


static func _are_both(types: Array[int], left: Variant, right: Variant) -> bool:
	return typeof(left) in types and typeof(right) in types
