// Retests cached pairs at the present positions.

#import geometry/features
#import geometry/sphere
#import shared/compact
#import shared/contact_key
#import shared/kinds
#import shared/pairs
#import shared/space/{space}

// Of the `wanted` pairs from `first` on, a bit for each that is kept and for each that is borderline.
fn retest(first: u32, wanted: u32) -> vec2<u32> {
    var verdicts = vec2(0u);
    pair_tests = countOneBits(wanted);
    for (var bits = wanted; bits != 0u; bits &= bits - 1u) {
        let i = firstTrailingBit(bits);
        let key = key_at(first + i);
        let pair = placed(placement_of(key), pair_of(corners_of(key_kind(key), key)));
        var verdict: Verdict;
        if is_kind(key_kind(key), VERTEX_VERTEX) {
            verdict = classify_spheres(pair, params.margin);
        } else {
            verdict = classify(key_kind(key), pair, params.margin);
        }
        // A particle that is switched off has a negative radius.
        verdict.possible &= pair.radii >= 0.0;
        verdicts |= vec2(u32(verdict.possible), u32(verdict.possible && !verdict.certain)) << vec2(i);
    }
    return verdicts;
}
