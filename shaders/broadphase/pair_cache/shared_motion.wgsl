// The trimmed least-squares fit of `src/geometry/shared_motion.rs`, with a sample to each invocation of one workgroup.
// Every invocation must call the functions that compare samples. Any result is a valid map, so a poor fit loses no contact.

#import broadphase/pair_cache/residual
#import geometry/aabb
#import geometry/real

const MEDIAN = WORKGROUP / 2u;
const INLIER_RANK = u32(INLIERS * f32(WORKGROUP));
const NO_ROTATION = vec4(0.0, 0.0, 0.0, 1.0);
// The first fits a translation alone.
const FIT_ROUNDS = 4u;
// In the sample's own size. Beyond it a point is an outlier, which keeps all products finite.
const FAR = 4.0;

struct Path {
    vertex: u32,
    before: vec3<f32>,
    now: vec3<f32>,
}

struct Fit {
    motion: SharedMotion,
    // A unit quaternion.
    rotation: vec4<f32>,
    // The length that nearly all residuals are within.
    spread: f32,
}

var<workgroup> ranked: array<vec3<i32>, WORKGROUP>;
var<workgroup> chosen: array<i32, 3>;
var<workgroup> partial_sums: array<mat4x4<f32>, WORKGROUP>;

// Of each component.
fn value_of_rank(lane: u32, value: vec3<f32>, wanted: u32) -> vec3<f32> {
    let own = ordered(value);
    ranked[lane] = own;
    workgroupBarrier();
    var rank = vec3(0u);
    for (var other = 0u; other < WORKGROUP; other++) {
        rank += vec3<u32>(ranked[other] < own + i32(other < lane));
    }
    for (var axis = 0u; axis < 3u; axis++) {
        if rank[axis] == wanted {
            chosen[axis] = own[axis];
        }
    }
    workgroupBarrier();
    return from_ordered(vec3(chosen[0], chosen[1], chosen[2]));
}

fn sum_of(lane: u32, terms: mat4x4<f32>) -> mat4x4<f32> {
    partial_sums[lane] = terms;
    for (var half = WORKGROUP / 2u; half > 0u; half /= 2u) {
        workgroupBarrier();
        if lane < half {
            partial_sums[lane] += partial_sums[lane + half];
        }
    }
    return workgroupUniformLoad(&partial_sums[0]);
}

fn offset_of(motion: SharedMotion, path: Path) -> vec3<f32> {
    return residual_of(motion, path.vertex, path.before, path.now).offset;
}

// In units of `size`, which is a power of two.
fn bounded(vector: vec3<f32>, size: f32) -> vec3<f32> {
    return clamp(vector * inverse_octave(size), vec3(-FAR), vec3(FAR));
}

fn norm(vector: vec3<f32>) -> f32 {
    let size = octave(max(extent(vector), SMALLEST_FRAME));
    return length(bounded(vector, size)) * size;
}

fn measured(lane: u32, motion: SharedMotion, rotation: vec4<f32>, path: Path) -> Fit {
    return Fit(motion, rotation, value_of_rank(lane, vec3(norm(offset_of(motion, path))), INLIER_RANK).x);
}

fn better_of(best: Fit, trial: Fit, is_allowed: bool) -> Fit {
    if is_allowed && trial.spread < REQUIRED_GAIN * best.spread {
        return trial;
    }
    return best;
}

fn gradient_of(rotation: vec4<f32>) -> mat3x3<f32> {
    let axis = rotation.xyz;
    let skew = mat3x3(0.0, axis.z, -axis.y, -axis.z, 0.0, axis.x, axis.y, -axis.x, 0.0);
    return 2.0 * (rotation.w * skew + skew * skew);
}

fn shifted_by_median(lane: u32, fit: Fit, path: Path) -> Fit {
    var motion = fit.motion;
    motion.translation += value_of_rank(lane, offset_of(motion, path), MEDIAN);
    return measured(lane, motion, fit.rotation, path);
}

// One Gauss-Newton step over the inliers.
fn least_squares(lane: u32, fit: Fit, path: Path, size: f32, rotates: bool) -> Fit {
    let offset = offset_of(fit.motion, path);
    let arm = bounded((identity() + fit.motion.gradient) * (path.before - fit.motion.centre), size);
    let error = bounded(offset, size);
    let weight = f32(norm(offset) <= 2.0 * fit.spread && extent(arm) < FAR);
    let mixed = arm * arm.yzx;
    let terms = mat4x4(vec4(arm, 1.0), vec4(error, mixed.x), vec4(cross(arm, error), mixed.y), vec4(arm * arm, mixed.z));
    let sums = sum_of(lane, terms * weight);
    let means = sums * (1.0 / max(sums[0].w, 1.0));
    let mean_arm = means[0].xyz;

    let torque = means[2].xyz - cross(mean_arm, means[1].xyz);
    let squares = means[3].xyz - mean_arm * mean_arm;
    let products = mean_arm * mean_arm.yzx - vec3(means[1].w, means[2].w, means[3].w);
    // The small excess keeps the inertia invertible for points on a line.
    let moments = dot(squares, vec3(1.0001)) - squares;
    let x = vec3(moments.x, products.x, products.z);
    let y = vec3(products.x, moments.y, products.y);
    let z = vec3(products.z, products.y, moments.z);
    let solved = torque * mat3x3(cross(y, z), cross(z, x), cross(x, y)) / max(dot(x, cross(y, z)), 1e-20);
    let turn = select(vec3(0.0), clamp(solved, vec3(-1.0), vec3(1.0)), rotates);

    var motion = fit.motion;
    var rotation = fit.rotation;
    motion.translation += (means[1].xyz - cross(turn, mean_arm)) * size;
    if rotates {
        let half = 0.5 * turn;
        rotation = normalize(rotation + vec4(half * rotation.w + cross(half, rotation.xyz), -dot(half, rotation.xyz)));
        motion.gradient = gradient_of(rotation);
    }
    return measured(lane, motion, rotation, path);
}

// `strain` is that of a periodic cell. A rotation is sought from `guess` on.
fn fit_shared_motion(lane: u32, path: Path, strain: mat3x3<f32>, guess: vec4<f32>, freedom: u32) -> Fit {
    let centre = value_of_rank(lane, path.before, MEDIAN);
    let size = octave(max(value_of_rank(lane, vec3(extent(path.before - centre)), INLIER_RANK).x, SMALLEST_FRAME));
    var best = measured(lane, SharedMotion(strain, centre, strain * centre), NO_ROTATION, path);
    var trial = best;
    for (var round = 0u; round < FIT_ROUNDS; round++) {
        let rotates = round > 0u && freedom == RIGID;
        if rotates && round == 1u {
            trial.rotation = guess;
            trial.motion.gradient = gradient_of(guess);
        }
        trial = least_squares(lane, shifted_by_median(lane, trial, path), path, size, rotates);
        best = better_of(best, trial, freedom != NO_FREEDOM);
    }
    return best;
}
