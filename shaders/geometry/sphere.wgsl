// Sphere against sphere. The importing kernel declares `params`.

#import geometry/features
#import geometry/real
#import geometry/sphere_test
#import shared/types

fn classify_spheres(pair: Pair, margin: f32) -> Verdict {
    let offset = pair.b0 - pair.a0;
    let verdicts = test_spheres(offset, pair.radii + margin, 0.0);
    return Verdict(verdicts.possible, verdicts.certain);
}

// The gap and normal of a pair that is, or may be, a contact. `offset` runs from the first centre to the second.
fn sphere_contact(offset: vec3<f32>, radii: f32) -> ContactGeometry {
    let scale = extent(offset);
    var distance = 0.0;
    var normal = vec3(1.0, 0.0, 0.0);
    if scale >= COINCIDENT {
        // Scaled first, so that the squares cannot underflow.
        let direction = offset * inverse_octave(scale);
        let size = length(direction);
        distance = size * octave(scale);
        normal = direction / size;
    }
    // Rounding must not put a contact's gap beyond the margin.
    let gap = min(distance - radii, params.gap_limit);
    return ContactGeometry(array(normal.x, normal.y, normal.z), gap, array(0.0, 0.0));
}
