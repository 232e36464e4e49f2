"""The kind and the parameters of a face's surface and of an edge's curve."""

from OCP.BRep import BRep_Tool
from OCP.BRepAdaptor import BRepAdaptor_Curve, BRepAdaptor_Surface
from OCP.GeomAbs import GeomAbs_CurveType, GeomAbs_SurfaceType
from OCP.gp import gp_Circ, gp_Cone, gp_Cylinder, gp_Pln, gp_Sphere, gp_Torus
from OCP.TopoDS import TopoDS_Edge, TopoDS_Face

from rendscope.geometry.part import CIRCLE, CONE, CYLINDER, FREE_FORM, LINE, OTHER_CURVE, PLANE, SPHERE, TORUS

_Surface, _Curve = GeomAbs_SurfaceType, GeomAbs_CurveType
_UNKNOWN = (0.0, 0, 0, 0, 0, 1)


def surface_row(face: TopoDS_Face) -> tuple[float, ...]:
    """Kind, origin, axis, radius and ring, as `Shapes` has them."""
    if not BRep_Tool.IsGeometric_s(face):
        return (FREE_FORM, *_UNKNOWN, 0, 0)
    surface = BRepAdaptor_Surface(face, False)
    match surface.GetType():
        case _Surface.GeomAbs_Plane:
            return (PLANE, *_placed(surface.Plane()), 0, 0)
        case _Surface.GeomAbs_Cylinder:
            cylinder = surface.Cylinder()
            return (CYLINDER, *_placed(cylinder), cylinder.Radius(), 0)
        case _Surface.GeomAbs_Cone:
            cone = surface.Cone()
            return (CONE, *cone.Apex().Coord(), *_placed(cone)[3:], abs(cone.SemiAngle()), 0)
        case _Surface.GeomAbs_Sphere:
            sphere = surface.Sphere()
            return (SPHERE, *_placed(sphere), sphere.Radius(), 0)
        case _Surface.GeomAbs_Torus:
            torus = surface.Torus()
            return (TORUS, *_placed(torus), torus.MinorRadius(), torus.MajorRadius())
    return (FREE_FORM, *_UNKNOWN, 0, 0)


def curve_row(edge: TopoDS_Edge) -> tuple[float, ...]:
    """Kind, and a circle's centre, axis and radius."""
    if not BRep_Tool.IsGeometric_s(edge):
        return (OTHER_CURVE, *_UNKNOWN, 0)
    curve = BRepAdaptor_Curve(edge)
    kind = curve.GetType()
    if kind == _Curve.GeomAbs_Circle:
        circle = curve.Circle()
        return (CIRCLE, *_placed(circle), circle.Radius())
    return (LINE if kind == _Curve.GeomAbs_Line else OTHER_CURVE, *_UNKNOWN, 0)


def _placed(shape: gp_Pln | gp_Cylinder | gp_Cone | gp_Sphere | gp_Torus | gp_Circ) -> tuple[float, ...]:
    position = shape.Position()
    return (*position.Location().Coord(), *position.Direction().Coord())
