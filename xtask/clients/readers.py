"""Opens a .glb file in panda3d-gltf, and Poser files in pypos3d: GLB POSER..."""

import sys
from pathlib import Path

import gltf
from panda3d.core import NodePath
from pypos3d.pftk.PoserFile import PoserFile


def open_gltf(path: str) -> None:
    mesh = NodePath(gltf.load_model(path)).find("**/+GeomNode").node()
    for geom in mesh.get_geoms():
        vertices = geom.get_vertex_data()
        layout = vertices.get_format()
        targets = {layout.get_morph_slider(at).get_name() for at in range(layout.get_num_morphs())}
        assert vertices.get_num_rows() > 0 and "Grin" in targets, targets
    print(f"{Path(path).name}: panda3d-gltf opens its mesh and lists its targets")


def open_pose(path: Path) -> None:
    """pypos3d cannot write a pose file again, so its channels and materials are counted."""
    figures = PoserFile(str(path)).getLstFigure()
    actors = [actor for figure in figures for actor in figure.getActors()]
    channels = sum(len(actor.getChannels() or ()) for actor in actors)
    materials = sum(len(figure.getLstMaterial()) for figure in figures)
    words = path.read_bytes().split()
    found, wanted = (channels, materials), (words.count(b"keys"), words.count(b"material"))
    assert found == wanted and any(found), (path, found, wanted)
    print(f"{path.name}: pypos3d finds its {channels} channels and {materials} materials")


def open_figure(path: Path) -> None:
    """What pypos3d writes again must still have every channel and material."""
    again = path.with_stem(f"{path.stem}-again")
    PoserFile(str(path)).writeFile(str(again))
    for word in (b"targetGeom ", b"valueParm ", b"rotateX ", b"material ", b"valueOp"):
        assert again.read_bytes().count(word) == path.read_bytes().count(word), (path, word)
    print(f"{path.name}: pypos3d reads it whole")


if __name__ == "__main__":
    open_gltf(sys.argv[1])
    for name in sys.argv[2:]:
        (open_figure if name.endswith(".cr2") else open_pose)(Path(name))
