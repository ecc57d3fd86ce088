//! Pip's clips, and two still poses.

use std::collections::BTreeMap;
use std::f32::consts::TAU;

/// An actor, one of its dials, and that dial's keys.
type Track = (String, &'static str, Vec<(u32, f32)>);

pub fn all() -> [(&'static str, String); 6] {
    let leap = [
        ("hip", "ytran", 0.05),
        ("hip", "xrot", 8.0),
        ("chest", "yrot", 22.0),
        ("chest", "xrot", 6.0),
        ("head", "yrot", 8.0),
        ("head", "xrot", -14.0),
        ("lThigh", "xrot", 32.0),
        ("lShin", "xrot", 112.0),
        ("lFoot", "xrot", 30.0),
        ("rThigh", "xrot", -92.0),
        ("rShin", "xrot", 98.0),
        ("rFoot", "xrot", 12.0),
        ("lShldr", "zrot", -12.0),
        ("lShldr", "xrot", 65.0),
        ("lShldr", "yrot", 35.0),
        ("lForeArm", "yrot", -78.0),
        ("rShldr", "zrot", 8.0),
        ("rShldr", "xrot", -65.0),
        ("rShldr", "yrot", 35.0),
        ("rForeArm", "yrot", 62.0),
    ];
    let crouch = [
        ("hip", "ytran", -0.108),
        ("hip", "xrot", 12.0),
        ("chest", "xrot", 22.0),
        ("head", "xrot", -24.0),
        ("lThigh", "xrot", -96.0),
        ("lThigh", "zrot", 14.0),
        ("lShin", "xrot", 116.0),
        ("lFoot", "xrot", -32.0),
        ("rThigh", "xrot", -96.0),
        ("rThigh", "zrot", -14.0),
        ("rShin", "xrot", 116.0),
        ("rFoot", "xrot", -32.0),
        ("lShldr", "zrot", -20.0),
        ("lShldr", "yrot", -62.0),
        ("lForeArm", "yrot", -50.0),
        ("rShldr", "zrot", 20.0),
        ("rShldr", "yrot", 62.0),
        ("rForeArm", "yrot", 50.0),
    ];
    let still = |dials: &[(&str, &'static str, f32)]| {
        text(
            dials
                .iter()
                .map(|&(actor, dial, value)| (actor.into(), dial, vec![(0, value)]))
                .collect(),
        )
    };
    [
        ("Walk", text(walk())),
        ("Leap", still(&leap)),
        ("Crouch", still(&crouch)),
        ("Idle", text(idle())),
        ("Run", text(run())),
        ("Attack", text(attack())),
    ]
}

/// Eight keys of a curve over one turn, and the first again. `lag` is in turns.
fn cycle(frames: u32, lag: f32, curve: &dyn Fn(f32) -> f32) -> Vec<(u32, f32)> {
    let key = |frame: u32| (frame, curve(TAU * ((frame % frames) as f32 / frames as f32 + lag)));
    (0..=frames).step_by(frames as usize / 8).map(key).collect()
}

/// One breath.
fn idle() -> Vec<Track> {
    let keys = |curve: &dyn Fn(f32) -> f32| cycle(64, 0.0, curve);
    let mut tracks = vec![
        ("chest".into(), "xrot", keys(&|t| 2.5 * t.sin())),
        ("head".into(), "yrot", keys(&|t| 9.0 * t.sin())),
    ];
    for (side, x) in [("l", 1.0), ("r", -1.0)] {
        tracks.push((format!("{side}Shldr"), "zrot", keys(&|t| x * (-68.0 + 2.0 * t.sin()))));
        tracks.push((format!("{side}ForeArm"), "yrot", keys(&|t| x * (-18.0 + 3.0 * t.cos()))));
    }
    tracks
}

/// One stride of each leg in 16 frames, which takes the figure forward.
fn run() -> Vec<Track> {
    let keys = |lag: f32, curve: &dyn Fn(f32) -> f32| cycle(16, lag, curve);
    let way = (0..=16).map(|frame| (frame, 0.04 * frame as f32)).collect();
    let mut tracks = vec![
        ("hip".into(), "ztran", way),
        ("hip".into(), "ytran", keys(0.0, &|t| -0.004 + 0.012 * (2.0 * t).cos())),
        ("hip".into(), "xrot", keys(0.0, &|_| 9.0)),
        ("hip".into(), "yrot", keys(0.0, &|t| -9.0 * t.cos())),
        ("chest".into(), "yrot", keys(0.0, &|t| 24.0 * t.cos())),
        ("head".into(), "yrot", keys(0.0, &|t| -13.0 * t.cos())),
    ];
    for (side, lag, x) in [("l", 0.0, 1.0), ("r", 0.5, -1.0)] {
        let mut add = |actor: &str, dial, curve: &dyn Fn(f32) -> f32| {
            tracks.push((format!("{side}{actor}"), dial, keys(lag, curve)))
        };
        add("Thigh", "xrot", &|t| -22.0 - 42.0 * t.cos() + 14.0 * t.sin().min(0.0));
        add("Shin", "xrot", &|t| 26.0 + 80.0 * (-(t + 0.2).sin()).max(0.0));
        add("Foot", "xrot", &|t| 4.0 - 16.0 * t.sin());
        add("Shldr", "zrot", &|_| -62.0 * x);
        add("Shldr", "xrot", &|t| 34.0 * t.cos());
        add("Shldr", "yrot", &|t| 40.0 * x * t.cos());
        add("ForeArm", "yrot", &|t| x * (-82.0 + 12.0 * t.cos()));
    }
    tracks
}

/// A punch with the right hand, which lands in frame 9.
fn attack() -> Vec<Track> {
    let tracks = [
        ("chest", "yrot", [0.0, -32.0, 34.0, 28.0, 0.0]),
        ("head", "yrot", [0.0, 26.0, -28.0, -24.0, 0.0]),
        ("head", "Grin", [0.0, 0.3, 1.0, 1.0, 0.0]),
        ("rShldr", "zrot", [60.0, 25.0, 4.0, 8.0, 60.0]),
        ("rShldr", "yrot", [0.0, -25.0, 58.0, 56.0, 0.0]),
        ("rForeArm", "yrot", [40.0, 115.0, 4.0, 12.0, 40.0]),
        ("lShldr", "zrot", [-60.0, -48.0, -58.0, -58.0, -60.0]),
        ("lForeArm", "yrot", [-40.0, -95.0, -110.0, -105.0, -40.0]),
    ];
    let track = |(actor, dial, values): (&str, _, [f32; 5])| {
        (actor.into(), dial, [0, 5, 9, 12, 20].into_iter().zip(values).collect())
    };
    tracks.map(track).into()
}

/// One stride of each leg in 24 frames. The last frame is the first again.
fn walk() -> Vec<Track> {
    let keys = |lag: f32, curve: &dyn Fn(f32) -> f32| cycle(24, lag, curve);
    let mut tracks = vec![
        ("hip".into(), "ytran", keys(0.0, &|t| -0.008 - 0.008 * (2.0 * t).cos())),
        ("hip".into(), "yrot", keys(0.0, &|t| -7.0 * t.cos())),
        ("chest".into(), "yrot", keys(0.0, &|t| 16.0 * t.cos())),
        ("head".into(), "yrot", keys(0.0, &|t| -7.0 * t.cos())),
    ];
    for (side, lag, x) in [("l", 0.0, 1.0), ("r", 0.5, -1.0)] {
        let mut add = |actor: &str, dial, curve: &dyn Fn(f32) -> f32| {
            tracks.push((format!("{side}{actor}"), dial, keys(lag, curve)))
        };
        add("Thigh", "xrot", &|t| -8.0 - 28.0 * t.cos() + 10.0 * t.sin().min(0.0));
        add("Shin", "xrot", &|t| 10.0 + 62.0 * (-(t + 0.35).sin()).max(0.0).powi(2));
        add("Foot", "xrot", &|t| 4.0 - 12.0 * t.sin());
        add("Shldr", "zrot", &|_| -62.0 * x);
        add("Shldr", "xrot", &|t| 22.0 * t.cos());
        add("Shldr", "yrot", &|t| 30.0 * x * t.cos());
        add("ForeArm", "yrot", &|t| x * (-40.0 + 18.0 * t.cos()));
    }
    tracks
}

fn text(tracks: Vec<Track>) -> String {
    let mut actors: BTreeMap<String, String> = BTreeMap::new();
    for (actor, dial, keys) in tracks {
        let kind = match dial.split_at(1) {
            (axis, "rot") => format!("rotate{}", axis.to_uppercase()),
            (axis, "tran") => format!("translate{}", axis.to_uppercase()),
            _ => "targetGeom".into(),
        };
        let keys: String = keys
            .iter()
            .map(|(frame, value)| format!("k {frame} {}\n", (value * 1e3).round() / 1e3 + 0.0))
            .collect();
        *actors.entry(actor).or_default() +=
            &format!("{kind} {dial}\n{{\nkeys\n{{\n{keys}}}\n}}\n");
    }
    let actors: String = actors
        .iter()
        .map(|(actor, channels)| format!("actor {actor}:1\n{{\nchannels\n{{\n{channels}}}\n}}\n"))
        .collect();
    super::indented(&format!("{{\nversion\n{{\nnumber 4.01\n}}\n{actors}figure\n{{\n}}\n}}\n"))
}
