"""Drives the helper bones and corrective shape keys of a .glb file that sinew wrote.

Install this file under Preferences, Add-ons, Install from Disk. Every such figure in the
scene then follows its joints, however they are posed. A script can call `drive(armature)`.
"""

import math
from typing import Any

import bpy
from mathutils import Euler, Quaternion, Vector

bl_info = {
    "name": "sinew correctives",
    "description": "Drives the helper bones and corrective shape keys of figures from sinew",
    "blender": (4, 2, 0),
    "category": "Rigging",
}

# A record of the file's `extras`. Angles are in degrees, and axes are numbered from X.
Record = Any

# From glTF's axes to Blender's.
UP = Quaternion((1, 0, 0), math.pi / 2)
# Each change makes Blender call us again, so smaller ones than this are not made.
SMALL = 1e-4


def clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


def order_of(joint: Record) -> str:
    return "".join("XYZ"[axis] for axis in joint["order"])


def within(joint: Record, angles: list[float]) -> list[float]:
    return [clamp(*each) for each in zip(angles, joint["low"], joint["high"])]


def angles_of(joint: Record, turn: Quaternion) -> list[float]:
    """Two triples give any turn. This is the one nearer to the joint's range."""
    one = [math.degrees(angle) for angle in turn.to_euler(order_of(joint))]
    other = [angle + 180 for angle in one]
    other[joint["order"][1]] = 180 - one[joint["order"][1]]
    middles = [(low + high) / 2 for low, high in zip(joint["low"], joint["high"])]
    both = [
        [angle - 360 * round((angle - middle) / 360) for angle, middle in zip(triple, middles)]
        for triple in (one, other)
    ]
    return min(both, key=lambda own: math.dist(own, within(joint, own)) + 0.01 * math.hypot(*own))


def ramp_at(ramp: Record, angles: list[float]) -> float:
    return clamp((angles[ramp["axis"]] - ramp["from"]) / (ramp["to"] - ramp["from"]), 0, 1)


def term_at(term: Record, angles: list[float]) -> float:
    if "ramp" in term:
        return ramp_at(term["ramp"], angles)
    return math.prod(math.radians(angle) ** int(n) for angle, n in zip(angles, term["powers"]))


def helper_turn(helper: Record, joint: Record, angles: list[float]) -> Quaternion:
    """In the joint's axes."""
    shared = [math.radians(angle * share / 100) for angle, share in zip(angles, helper["shares"])]
    turn = Euler(shared, order_of(joint)).to_quaternion()
    if "hinge" in helper:
        hinge = helper["hinge"]
        axis = [float(each == hinge["axis"]) for each in range(3)]
        bend = clamp(angles[hinge["axis"]], hinge["from"], hinge["to"])
        turn = turn @ Quaternion(axis, math.radians(bend))
    return turn


def moved(bone: bpy.types.PoseBone | None) -> Quaternion:
    """From a bone's rest to its pose, with constraints and IK, in the armature's axes."""
    if bone is None:
        return Quaternion()
    return bone.matrix.to_quaternion() @ bone.bone.matrix_local.to_quaternion().inverted()


def place_helper(bone: bpy.types.PoseBone, turn: Quaternion, size: float) -> None:
    rest = bone.bone.matrix_local.to_quaternion()
    local = rest.inverted() @ turn @ rest
    if (local - bone.rotation_quaternion).magnitude > SMALL or abs(bone.scale.x - size) > SMALL:
        bone.rotation_mode = "QUATERNION"
        bone.rotation_quaternion = local
        bone.scale = Vector((size, size, size))


def drive(armature: bpy.types.Object, posed: bpy.types.Object | None = None) -> None:
    """Sets every helper and corrective shape key. `posed` is the evaluated armature."""
    drives = armature["sinew"]
    bones = (posed or armature).pose.bones
    joints = {}
    for joint in drives["joints"]:
        if bone := bones.get(joint["name"]):
            x, y, z, w = joint["orientation"]
            axes = UP @ Quaternion((w, x, y, z))
            turn = moved(bone.parent).inverted() @ moved(bone)
            angles = angles_of(joint, axes.inverted() @ turn @ axes)
            joints[joint["name"]] = (joint, axes, turn, angles)

    for helper in drives["helpers"]:
        bone = armature.pose.bones.get(helper["name"])
        if bone and helper["joint"] in joints:
            joint, axes, turn, angles = joints[helper["joint"]]
            wanted = axes @ helper_turn(helper, joint, angles) @ axes.inverted()
            if bone.parent and bone.parent.name == joint["name"]:
                wanted = turn.inverted() @ wanted
            growth = ramp_at(helper["grow"], angles) if "grow" in helper else 0
            place_helper(bone, wanted, 1 + growth)

    meshes = [child.data for child in armature.children if child.type == "MESH"]
    shapes = [mesh.shape_keys.key_blocks for mesh in meshes if mesh.shape_keys]
    for target in drives["targets"]:
        if target["joint"] in joints:
            joint, _, _, angles = joints[target["joint"]]
            angles = within(joint, angles)
            weight = sum(term["factor"] * term_at(term, angles) for term in target["terms"])
            for key in (keys.get(target["name"]) for keys in shapes):
                if key and abs(key.value - clamp(weight, -10, 10)) > SMALL:
                    key.slider_min, key.slider_max = -10, 10
                    key.value = weight


def drive_all(scene: bpy.types.Scene, graph: bpy.types.Depsgraph) -> None:
    for each in scene.objects:
        if each.type == "ARMATURE" and each.get("sinew", {}).get("format") == 1:
            drive(each, each.evaluated_get(graph))


def register() -> None:
    bpy.app.handlers.persistent(drive_all)
    bpy.app.handlers.depsgraph_update_post.append(drive_all)
    bpy.app.handlers.frame_change_post.append(drive_all)


def unregister() -> None:
    bpy.app.handlers.depsgraph_update_post.remove(drive_all)
    bpy.app.handlers.frame_change_post.remove(drive_all)
