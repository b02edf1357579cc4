extends RefCounted
## Nodes that are named by `playwright` metadata, and not yet by a tag.

const Tag := preload("playwright_tag_node.gd")

const KEY := Tag.META_KEY


static func marked_nodes(scene: Node) -> Array[Node]:
	if scene == null:
		return []
	var nodes := scene.find_children("*", "", true, false)
	nodes.push_front(scene)
	return nodes.filter(
		func(node: Node) -> bool:
			var has_place := node is CanvasItem or node is Node3D
			return has_place and not str(node.get_meta(KEY, "")).strip_edges().is_empty()
	)


static func tag_of(node: Node) -> Tag:
	for child: Node in node.get_children():
		if child is Tag:
			return child
	return null


static func new_tag() -> Tag:
	var tag := Tag.new()
	tag.name = "PlaywrightTag"
	return tag
