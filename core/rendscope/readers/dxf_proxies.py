"""The entities of add-ons, such as AutoCAD Architecture's doors, by the graphics that are saved with them."""

import re
import struct
from collections.abc import Iterator
from typing import Any

from ezdxf.entities.acad_proxy_entity import ACADProxyEntity
from ezdxf.entities.dxfentity import DXFTagStorage
from ezdxf.lldxf import const
from ezdxf.math import Vec3
from ezdxf.proxygraphic import ProxyGraphic

_BY_BLOCK = {"color": const.BYBLOCK, "linetype": "BYBLOCK", "lineweight": const.LINEWEIGHT_BYBLOCK}
_ANNOTATION = re.compile(r"DIM|TEXT|LABEL|TABLE|LEADER|BALLOON|(\b|_)TAG")
_SWEEP_OFFSET = 80  # bytes, after an arc's centre, radius, normal and first spoke


def as_proxy(entity: Any) -> ACADProxyEntity | None:
    """An entity that ezdxf keeps as bare tags, with a layer and a pen like any other. None if it has no graphics."""
    if not (isinstance(entity, DXFTagStorage) and entity.proxy_graphic):
        return None
    proxy = ACADProxyEntity.new(entity.dxf.handle, doc=entity.doc)
    for name, value in entity.graphic_properties().items():
        if proxy.dxf.is_supported(name):
            proxy.dxf.unprotected_set(name, value)
    proxy.proxy_graphic = entity.proxy_graphic
    return proxy


def is_annotation(kind: str) -> bool:
    """Add-ons name their entities for what they are: AEC_DIMENSION_GROUP, TCH_TEXT, AECC_STATION_LABEL."""
    return bool(_ANNOTATION.search(kind))


class _Graphics(ProxyGraphic):
    """ezdxf takes every arc to run anticlockwise, and so gives the rest of the circle for one that does not."""

    def circular_arc(self, data: bytes) -> Any:
        (sweep,) = struct.unpack_from("<d", data, _SWEEP_OFFSET)
        return _reversed_if(super().circular_arc(data), sweep < 0)

    def circular_arc_3p(self, data: bytes) -> Any:
        start, middle, end = map(Vec3, struct.iter_unpack("<3d", data[:72]))
        return _reversed_if(super().circular_arc_3p(data), (middle - start).cross(end - start).z < 0)


def _reversed_if(arc: Any, is_clockwise: bool) -> Any:
    if is_clockwise:
        arc.dxf.start_angle, arc.dxf.end_angle = arc.dxf.end_angle, arc.dxf.start_angle
    return arc


def graphics_of(proxy: ACADProxyEntity) -> Iterator[Any]:
    """Whatever sets no pen of its own is drawn with the entity's."""
    for part in _Graphics(proxy.proxy_graphic or b"", proxy.doc).virtual_entities():
        for name, value in _BY_BLOCK.items():
            if not part.dxf.hasattr(name):
                part.dxf.set(name, value)
        yield part
