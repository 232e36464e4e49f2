"""File types by their names."""

DRAWINGS = (".svg", ".svgz", ".dxf")
IMAGES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".gif", ".webp")
PAGES = (*IMAGES, ".pdf")
MESHES = (".stl", ".obj", ".ply", ".off", ".gltf", ".glb")
