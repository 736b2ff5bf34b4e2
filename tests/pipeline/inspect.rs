//! Reading a scene's bodies back.

use tangency::{BodyKind, Engine, Error, Particles, Pose, Strands, SweepQuery};

#[test]
fn a_scene_lists_its_bodies_as_they_were_last_given() {
    let (from, to) = ([[0.0, 1.0, 2.0], [3.0, 4.0, 5.0]], [[6.0; 3], [7.0; 3]]);
    let mut scene = Engine::cpu().scene();
    let gone = scene.add(Particles::new(&[[9.0; 3]])).unwrap();
    let sand = scene.add(Particles::new(&to).radii(&[0.5, 0.25])).unwrap();
    scene.set_motion(sand, &from, &to).unwrap();
    scene.sweep(&SweepQuery::new()).unwrap();
    let rod = scene.add(Strands::new(&from, &[[0, 1]]).radius(0.125)).unwrap();
    scene.set_pose(rod, Pose::at([1.0, 0.0, 0.0])).unwrap();
    scene.remove(gone).unwrap();

    let listed: Vec<_> = scene.bodies().map(|body| (body.id(), body.kind())).collect();
    assert_eq!(listed, [(sand, BodyKind::Particles), (rod, BodyKind::Strands)]);
    let posed = [[1.0, 1.0, 2.0], [4.0, 4.0, 5.0]];
    for (id, start, radii) in [(sand, from, [0.5, 0.25]), (rod, posed, [0.125; 2])] {
        let body = scene.body(id).unwrap();
        assert!(body.positions().eq(start) && body.radii().eq(radii), "{body:?}");
    }
    assert!(matches!(scene.body(gone), Err(Error::UnknownBody { .. })));

    scene.set_positions(sand, &to).unwrap();
    assert!(scene.body(sand).unwrap().positions().eq(to));
}
