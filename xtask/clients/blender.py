"""Poses .glb files in Blender, and writes their vertices beside them: FOLDER NAME..."""

import json
import sys
from pathlib import Path

import bpy


def vertices(mesh: bpy.types.Object) -> list[float]:
    """As Blender shows them, in glTF's axes."""
    # The add-on acts after one update, and the next shows what it did.
    for _ in range(2):
        bpy.context.view_layer.update()
    shown = mesh.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    return [part for each in shown.vertices for part in (each.co.x, each.co.z, -each.co.y)]


def clear(armature: bpy.types.Object, mesh: bpy.types.Object) -> None:
    for owner in (armature, mesh.data.shape_keys):
        owner.animation_data.action = None
        owner.animation_data.use_nla = False
    for bone in armature.pose.bones:
        bone.matrix_basis.identity()
    for key in mesh.data.shape_keys.key_blocks:
        key.value = 0


def pose(path: Path) -> None:
    import sinew_blender

    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(path))
    armature = next(each for each in bpy.data.objects if each.type == "ARMATURE")
    mesh = next(each for each in armature.children if each.type == "MESH")
    names = {bone.name for bone in armature.pose.bones}
    if "humanoid" in path.name:
        assert bpy.utils.flip_name("LeftLowerArm") == "RightLowerArm" in names
        thigh, shin = (armature.data.bones[f"Left{name}Leg"] for name in ("Upper", "Lower"))
        assert (thigh.tail_local - thigh.head_local).angle(
            shin.head_local - thigh.head_local
        ) < 0.01

    clear(armature, mesh)
    corners = [corner for face in mesh.data.polygons for corner in face.vertices]
    found: dict[str, list[list[float]]] = {"clips": [], "joints": [], "driven": []}
    result = {"rest": vertices(mesh), "triangles": corners, **found}
    content = path.read_bytes()[20:].decode("latin-1")
    for clip in json.JSONDecoder().raw_decode(content)[0]["animations"]:
        action = bpy.data.actions[clip["name"]]
        for owner in (armature, mesh.data.shape_keys):
            slots = (slot for slot in action.slots if slot.target_id_type == owner.id_type)
            owner.animation_data.action = action
            owner.animation_data.action_slot = next(slots)
        bpy.context.scene.frame_set(0)
        found["clips"].append(vertices(mesh))

        joints = {bone.name: bone.matrix_basis.copy() for bone in armature.pose.bones}
        clear(armature, mesh)
        for name, matrix in joints.items():
            if "~" not in name:
                armature.pose.bones[name].matrix_basis = matrix
        found["joints"].append(vertices(mesh))

        sinew_blender.register()
        armature.update_tag()
        found["driven"].append(vertices(mesh))
        sinew_blender.unregister()
    path.with_suffix(".blender.json").write_text(json.dumps(result))


if __name__ == "__main__":
    sys.path.append(sys.argv[1])
    for name in sys.argv[2:]:
        pose(Path(sys.argv[1], f"{name}.glb"))
