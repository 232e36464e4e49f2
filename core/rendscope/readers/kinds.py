"""File types by their names."""

DRAWINGS = (".svg", ".svgz", ".dxf")
IMAGES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".gif", ".webp")
PAGES = (*IMAGES, ".pdf")
PARTS = (".step", ".stp", ".p21", ".iges", ".igs", ".brep", ".brp")
MESHES = (".stl", ".obj", ".ply", ".off", ".gltf", ".glb")
