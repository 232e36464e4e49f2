"""A closed mesh as a STEP file, for a solid whose true surfaces are not known."""

import numpy as np
from numpy import ndarray

_HEAD = """ISO-10303-21;
HEADER;
FILE_DESCRIPTION(('A carved solid, in flat facets'),'2;1');
FILE_NAME('','',(''),(''),'Rendscope','Rendscope','');
FILE_SCHEMA(('AUTOMOTIVE_DESIGN { 1 0 10303 214 1 1 1 1 }'));
ENDSEC;
DATA;
#1=APPLICATION_CONTEXT('automotive design');
#2=PRODUCT_CONTEXT('',#1,'mechanical');
#3=PRODUCT('solid','solid','',(#2));
#4=PRODUCT_DEFINITION_FORMATION('','',#3);
#5=PRODUCT_DEFINITION_CONTEXT('part definition',#1,'design');
#6=PRODUCT_DEFINITION('design','',#4,#5);
#7=PRODUCT_DEFINITION_SHAPE('','',#6);
#8=(LENGTH_UNIT()NAMED_UNIT(*)SI_UNIT(.MILLI.,.METRE.));
#9=(NAMED_UNIT(*)PLANE_ANGLE_UNIT()SI_UNIT($,.RADIAN.));
#10=(NAMED_UNIT(*)SI_UNIT($,.STERADIAN.)SOLID_ANGLE_UNIT());
#11=UNCERTAINTY_MEASURE_WITH_UNIT(LENGTH_MEASURE(1.E-06),#8,'distance_accuracy_value','');
#12=(GEOMETRIC_REPRESENTATION_CONTEXT(3)GLOBAL_UNCERTAINTY_ASSIGNED_CONTEXT((#11))
GLOBAL_UNIT_ASSIGNED_CONTEXT((#8,#9,#10))REPRESENTATION_CONTEXT('',''));
#13=APPLICATION_PROTOCOL_DEFINITION('international standard','automotive_design',2000,#1);"""


def faceted_step(vertices: ndarray, triangles: ndarray) -> bytes:
    """In millimetres, with a solid for each shell that faces outward."""
    from trimesh import Trimesh
    from trimesh.graph import connected_component_labels

    lines, mesh = [_HEAD], Trimesh(vertices, triangles, process=False)

    def add(entity: str) -> str:
        lines.append(f"#{len(lines) + 13}={entity};")
        return f"#{len(lines) + 12}"

    def triple(kind: str, values: ndarray) -> str:
        return add(f"{kind}('',({','.join(f'{value:.9f}' for value in values)}))")

    points, faces = [triple("CARTESIAN_POINT", vertex) for vertex in vertices], []
    for (a, b, c), normal in zip(triangles.tolist(), mesh.face_normals):
        loop = add(f"POLY_LOOP('',({points[a]},{points[b]},{points[c]}))")
        bound = add(f"FACE_OUTER_BOUND('',{loop},.T.)")
        axes = add(f"AXIS2_PLACEMENT_3D('',{points[a]},{triple('DIRECTION', normal)},$)")
        plane = add(f"PLANE('',{axes})")
        faces.append(add(f"FACE_SURFACE('',({bound}),{plane},.T.)"))
    shell = connected_component_labels(mesh.face_adjacency, len(triangles))
    volumes = np.bincount(shell, np.linalg.det(mesh.triangles))
    shells = [
        add(f"CLOSED_SHELL('',({','.join(np.array(faces)[shell == n])}))")
        for n in np.flatnonzero(volumes > 0)
    ]
    solids = [add(f"FACETED_BREP('',{each})") for each in shells]
    shape = add(f"FACETED_BREP_SHAPE_REPRESENTATION('',({','.join(solids)}),#12)")
    add(f"SHAPE_DEFINITION_REPRESENTATION(#7,{shape})")
    return "\n".join([*lines, "ENDSEC;", "END-ISO-10303-21;", ""]).encode()
