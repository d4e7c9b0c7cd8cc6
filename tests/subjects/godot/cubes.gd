# A turning wall of 400 cubes with shadows, each with a material of its own. It ends after $FRAMES frames.
extends Spatial

const WARM_FRAMES = 5

var frame = 0
var warm_at = 0
var frame_count = int(OS.get_environment("FRAMES")) if OS.has_environment("FRAMES") else 60
var wall = Spatial.new()


func _ready():
	var camera = Camera.new()
	camera.translation = Vector3(0, 0, 14)
	add_child(camera)
	var light = DirectionalLight.new()
	light.shadow_enabled = true
	light.rotation = Vector3(-0.6, 0.4, 0)
	add_child(light)
	add_child(wall)
	var mesh = CubeMesh.new()
	mesh.size = Vector3(0.6, 0.6, 0.6)
	for i in range(400):
		var cube = MeshInstance.new()
		cube.mesh = mesh
		cube.material_override = SpatialMaterial.new()
		cube.material_override.albedo_color = Color.from_hsv(i / 400.0, 0.8, 1)
		cube.translation = Vector3(i % 20 - 9.5, i / 20 - 9.5, i % 3)
		wall.add_child(cube)


func _process(_delta):
	frame += 1
	wall.rotation.y = frame * 0.01
	if frame == WARM_FRAMES:
		warm_at = OS.get_ticks_usec()
	if frame == frame_count and frame > WARM_FRAMES:
		print("FrameTime: %f ms" % ((OS.get_ticks_usec() - warm_at) / 1000.0 / (frame - WARM_FRAMES)))
	if frame >= frame_count:
		get_tree().quit()
