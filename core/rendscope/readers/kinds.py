"""File types by their names."""

DRAWINGS = (".svg", ".svgz", ".dxf")
IMAGES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".gif", ".webp")
PAGES = (*IMAGES, ".pdf")
STEP = (".step", ".stp", ".p21", ".stpz", ".stepz")
PARTS = (*STEP, ".iges", ".igs", ".brep", ".brp")
MESHES = (".stl", ".obj", ".ply", ".off", ".gltf", ".glb")
