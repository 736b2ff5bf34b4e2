//! Every public item of the release. scripts/compat_api.py wrote this file.
#![allow(warnings)]
use tangency::*;

const _: () = { use tangency::AdapterInfo as _; };
const _: () = { fn f<'this>(p0: &'this AdapterInfo) -> &'this str { <AdapterInfo>::name(p0) } };
const _: () = { fn f<'this>(p0: &'this AdapterInfo) -> &'static str { <AdapterInfo>::api(p0) } };
const _: () = { fn f<'this>(p0: &'this AdapterInfo) -> std::string::String { <AdapterInfo>::driver(p0) } };
const _: () = { fn f<'this>(p0: &'this AdapterInfo) -> bool { <AdapterInfo>::is_software(p0) } };
const _: () = { fn f<'this>(p0: &'this AdapterInfo) -> bool { <AdapterInfo>::has_timestamps(p0) } };
const _: () = { fn f<'this>(p0: &'this AdapterInfo) -> u64 { <AdapterInfo>::max_binding_bytes(p0) } };
const _: () = { fn f<'this>(p0: &'this AdapterInfo) -> u64 { <AdapterInfo>::max_particles(p0) } };
const _: () = { fn is<This: std::clone::Clone + std::fmt::Debug + std::fmt::Display + std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::RefUnwindSafe + std::panic::UnwindSafe>() {} fn f<>() { is::<AdapterInfo>() } };

const _: () = { use tangency::Backend as _; };
const _: () = { fn f(value: &Backend) { if let Backend::Cpu { .. } = value { } } };
const _: () = { fn f(value: &Backend) { if let Backend::Gpu { .. } = value { } } };
const _: () = { fn is<This: std::clone::Clone + std::cmp::Eq + std::cmp::PartialEq + std::fmt::Debug + std::fmt::Display + std::hash::Hash + std::marker::Copy + std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::RefUnwindSafe + std::panic::UnwindSafe>() {} fn f<>() { is::<Backend>() } };

const _: () = { use tangency::Baseline as _; };
const _: () = { fn f(value: &Baseline) { if let Baseline::BruteForce { .. } = value { } } };
const _: () = { fn f(value: &Baseline) { if let Baseline::SweepAndPrune { .. } = value { } } };
const _: () = { fn f(value: &Baseline) { if let Baseline::Grid { .. } = value { } } };
const _: () = { fn f<>() -> impl std::iter::Iterator<Item = Baseline> { <Baseline>::all() } };
const _: () = { fn f<>(p0: Baseline) -> &'static str { <Baseline>::name(p0) } };
const _: () = { fn is<This: std::clone::Clone + std::cmp::Eq + std::cmp::PartialEq + std::fmt::Debug + std::hash::Hash + std::marker::Copy + std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::RefUnwindSafe + std::panic::UnwindSafe>() {} fn f<>() { is::<Baseline>() } };

const _: () = { use tangency::Body as _; };
const _: () = { fn f<'a>(p0: Body<'a>, p1: Filter) -> Body<'a> { <Body<'a>>::filter(p0, p1) } };
const _: () = { fn is<'a, This: std::clone::Clone + std::convert::From<Boxes<'a>> + std::convert::From<Mesh<'a>> + std::convert::From<Particles<'a>> + std::convert::From<Strands<'a>> + std::fmt::Debug + std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::RefUnwindSafe + std::panic::UnwindSafe>() {} fn f<'a>() { is::<Body<'a>>() } };

const _: () = { use tangency::BodyData as _; };
const _: () = { fn f<'a>(p0: impl std::convert::Into<Body<'a>>) -> Result<BodyData> { <BodyData>::new(p0) } };
const _: () = { fn f<'this>(p0: &'this BodyData) -> BodyKind { <BodyData>::kind(p0) } };
const _: () = { fn f<'this>(p0: &'this BodyData) -> &'this [[f32; 3]] { <BodyData>::positions(p0) } };
const _: () = { fn f<'this>(p0: &'this BodyData) -> std::option::Option<&'this [f32]> { <BodyData>::radii(p0) } };
const _: () = { fn f<'this>(p0: &'this BodyData) -> std::option::Option<f32> { <BodyData>::radius(p0) } };
const _: () = { fn f<'this>(p0: &'this BodyData, p1: &BodyData) -> bool { <BodyData>::has_topology_of(p0, p1) } };
const _: () = { fn f<'this>(p0: &'this BodyData) -> bool { <BodyData>::has_cut_faces(p0) } };
const _: () = { fn f<'this>(p0: &'this BodyData) -> std::option::Option<&'this [u64]> { <BodyData>::ids(p0) } };
const _: () = { fn f<'this>(p0: &'this BodyData) -> std::option::Option<PeriodicBox> { <BodyData>::periodic_box(p0) } };
const _: () = { fn f<'this>(p0: &'this BodyData) -> bool { <BodyData>::gained_digits(p0) } };
const _: () = { fn f<'this>(p0: &'this BodyData) -> &'this [[u32; 2]] { <BodyData>::segments(p0) } };
const _: () = { fn f<'this>(p0: &'this BodyData) -> &'this [[u32; 3]] { <BodyData>::triangles(p0) } };
const _: () = { fn f<'this>(p0: &'this BodyData, p1: f32) -> Body<'this> { <BodyData>::body(p0, p1) } };
const _: () = { fn is<This: std::clone::Clone + std::cmp::PartialEq + std::default::Default + std::fmt::Debug + std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::RefUnwindSafe + std::panic::UnwindSafe>() {} fn f<>() { is::<BodyData>() } };

const _: () = { use tangency::BodyEvents as _; };
const _: () = { fn f<'this>(p0: &'this BodyEvents) -> &'this [[BodyId; 2]] { <BodyEvents>::began(p0) } };
const _: () = { fn f<'this>(p0: &'this BodyEvents) -> &'this [[BodyId; 2]] { <BodyEvents>::continued(p0) } };
const _: () = { fn f<'this>(p0: &'this BodyEvents) -> &'this [[BodyId; 2]] { <BodyEvents>::ended(p0) } };
const _: () = { fn is<This: std::clone::Clone + std::cmp::Eq + std::cmp::PartialEq + std::fmt::Debug + std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::RefUnwindSafe + std::panic::UnwindSafe>() {} fn f<>() { is::<BodyEvents>() } };

const _: () = { use tangency::BodyId as _; };
const _: () = { fn f<>(p0: BodyId) -> usize { <BodyId>::index(p0) } };
const _: () = { fn is<This: std::clone::Clone + std::cmp::Eq + std::cmp::Ord + std::cmp::PartialEq + std::cmp::PartialOrd + std::fmt::Debug + std::fmt::Display + std::hash::Hash + std::marker::Copy + std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::RefUnwindSafe + std::panic::UnwindSafe>() {} fn f<>() { is::<BodyId>() } };

const _: () = { use tangency::BodyKind as _; };
const _: () = { fn f(value: &BodyKind) { if let BodyKind::Particles { .. } = value { } } };
const _: () = { fn f(value: &BodyKind) { if let BodyKind::Strands { .. } = value { } } };
const _: () = { fn f(value: &BodyKind) { if let BodyKind::Mesh { .. } = value { } } };
const _: () = { fn f(value: &BodyKind) { if let BodyKind::Boxes { .. } = value { } } };
const _: () = { fn is<This: std::clone::Clone + std::cmp::Eq + std::cmp::PartialEq + std::default::Default + std::fmt::Debug + std::hash::Hash + std::marker::Copy + std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::RefUnwindSafe + std::panic::UnwindSafe>() {} fn f<>() { is::<BodyKind>() } };

const _: () = { use tangency::Boxes as _; };
const _: () = { fn f<>(p0: Boxes<'_>, p1: f32) -> Boxes<'_> { <Boxes<'_>>::radius(p0, p1) } };
const _: () = { fn f<>(p0: Boxes<'_>, p1: Filter) -> Boxes<'_> { <Boxes<'_>>::filter(p0, p1) } };
const _: () = { fn f<'a>(p0: &'a [OrientedBox]) -> Boxes<'a> { <Boxes<'a>>::new(p0) } };
const _: () = { fn is<'a, This: std::clone::Clone + std::fmt::Debug + std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::RefUnwindSafe + std::panic::UnwindSafe>() {} fn f<'a>() { is::<Boxes<'a>>() } };
const _: () = { fn is<'a, This: std::convert::From<Boxes<'a>>>() {} fn f<'a>() { is::<Body<'a>>() } };

const _: () = { use tangency::Broadphase as _; };
const _: () = { fn f<'this>(p0: &'this mut Broadphase, p1: &[[[f32; 3]; 2]], p2: &PairQuery) -> Result<Pairs> { <Broadphase>::pairs(p0, p1, p2) } };
const _: () = { fn f<'this>(p0: &'this mut Broadphase, p1: &[[[f32; 3]; 2]], p2: &[[[f32; 3]; 2]], p3: &PairQuery) -> Result<Pairs> { <Broadphase>::pairs_between(p0, p1, p2, p3) } };
const _: () = { fn f<'this>(p0: &'this mut Broadphase, p1: &[[[f32; 3]; 2]], p2: &PairQuery) -> Pending<Pairs> { <Broadphase>::start_pairs(p0, p1, p2) } };
const _: () = { fn f<'this>(p0: &'this mut Broadphase, p1: &[[[f32; 3]; 2]], p2: &[[[f32; 3]; 2]], p3: &PairQuery) -> Pending<Pairs> { <Broadphase>::start_pairs_between(p0, p1, p2, p3) } };
const _: () = { fn f<'this>(p0: &'this mut Broadphase, p1: Pairs) { <Broadphase>::recycle(p0, p1) } };
const _: () = { fn is<This: std::fmt::Debug + std::marker::Send + std::marker::Sync + std::marker::Unpin>() {} fn f<>() { is::<Broadphase>() } };

const _: () = { use tangency::CONTACTS_WGSL as _; };
const _: () = { const C: &str = CONTACTS_WGSL; };

const _: () = { use tangency::Cast as _; };
const _: () = { fn f<>(p0: [f32; 3], p1: [f32; 3]) -> Cast { <Cast>::ray(p0, p1) } };
const _: () = { fn f<>(p0: [f32; 3], p1: f32, p2: [f32; 3]) -> Cast { <Cast>::sphere(p0, p1, p2) } };
const _: () = { fn f<>(p0: [[f32; 3]; 2], p1: f32, p2: [f32; 3]) -> Cast { <Cast>::capsule(p0, p1, p2) } };
const _: () = { fn f<>(p0: Cast, p1: f32) -> Cast { <Cast>::reach(p0, p1) } };
const _: () = { fn f<>(p0: Cast, p1: u32) -> Cast { <Cast>::mask(p0, p1) } };
const _: () = { fn f<>(p0: Cast, p1: u32) -> Cast { <Cast>::world(p0, p1) } };
const _: () = { fn f<'this>(p0: &'this Cast) -> [f32; 3] { <Cast>::origin(p0) } };
const _: () = { fn f<'this>(p0: &'this Cast) -> [f32; 3] { <Cast>::direction(p0) } };
const _: () = { fn is<This: std::clone::Clone + std::cmp::PartialEq + std::fmt::Debug + std::marker::Copy + std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::RefUnwindSafe + std::panic::UnwindSafe>() {} fn f<>() { is::<Cast>() } };

const _: () = { use tangency::Character as _; };
const _: () = { fn f<>(p0: [f32; 3], p1: f32) -> Character { <Character>::sphere(p0, p1) } };
const _: () = { fn f<>(p0: [f32; 3], p1: f32, p2: f32) -> Character { <Character>::capsule(p0, p1, p2) } };
const _: () = { fn f<>(p0: Character, p1: [f32; 3]) -> Character { <Character>::position(p0, p1) } };
const _: () = { fn f<>(p0: Character, p1: [f32; 3]) -> Character { <Character>::motion(p0, p1) } };
const _: () = { fn f<>(p0: Character, p1: [f32; 3]) -> Character { <Character>::up(p0, p1) } };
const _: () = { fn f<>(p0: Character, p1: f32) -> Character { <Character>::step_height(p0, p1) } };
const _: () = { fn f<>(p0: Character, p1: f32) -> Character { <Character>::max_slope(p0, p1) } };
const _: () = { fn f<>(p0: Character, p1: f32) -> Character { <Character>::ride_height(p0, p1) } };
const _: () = { fn f<>(p0: Character, p1: f32) -> Character { <Character>::skin(p0, p1) } };
const _: () = { fn f<>(p0: Character, p1: u32) -> Character { <Character>::mask(p0, p1) } };
const _: () = { fn f<>(p0: Character, p1: u32) -> Character { <Character>::world(p0, p1) } };
const _: () = { fn is<This: std::clone::Clone + std::cmp::PartialEq + std::fmt::Debug + std::marker::Copy + std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::RefUnwindSafe + std::panic::UnwindSafe>() {} fn f<>() { is::<Character>() } };

const _: () = { use tangency::Contact as _; };
const _: () = { fn f<'this>(p0: &'this Contact) -> ContactId { <Contact>::id(p0) } };
const _: () = { fn f<'this>(p0: &'this Contact) -> ContactKind { <Contact>::kind(p0) } };
const _: () = { fn f<'this>(p0: &'this Contact) -> Feature { <Contact>::a(p0) } };
const _: () = { fn f<'this>(p0: &'this Contact) -> Feature { <Contact>::b(p0) } };
const _: () = { fn f<'this>(p0: &'this Contact) -> std::option::Option<f32> { <Contact>::gap(p0) } };
const _: () = { fn f<'this>(p0: &'this Contact) -> std::option::Option<[f32; 3]> { <Contact>::normal(p0) } };
const _: () = { fn f<'this>(p0: &'this Contact) -> std::option::Option<[f32; 3]> { <Contact>::point(p0) } };
const _: () = { fn f<'this>(p0: &'this Contact) -> std::option::Option<Impact> { <Contact>::impact(p0) } };
const _: () = { fn f<'this>(p0: &'this Contact) -> std::option::Option<[[f32; 3]; 2]> { <Contact>::weights(p0) } };
const _: () = { fn is<This: std::clone::Clone + std::cmp::PartialEq + std::fmt::Debug + std::marker::Copy + std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::RefUnwindSafe + std::panic::UnwindSafe>() {} fn f<>() { is::<Contact>() } };

const _: () = { use tangency::ContactGeometry as _; };
const _: () = { fn f<'this>(p0: &'this ContactGeometry) -> f32 { <ContactGeometry>::gap(p0) } };
const _: () = { fn f<'this>(p0: &'this ContactGeometry) -> [f32; 3] { <ContactGeometry>::normal(p0) } };
const _: () = { fn is<This: bytemuck::Pod + bytemuck::Zeroable + std::clone::Clone + std::cmp::PartialEq + std::fmt::Debug + std::marker::Copy + std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::RefUnwindSafe + std::panic::UnwindSafe>() {} fn f<>() { is::<ContactGeometry>() } };

const _: () = { use tangency::ContactId as _; };
const _: () = { fn is<This: std::clone::Clone + std::cmp::Eq + std::cmp::Ord + std::cmp::PartialEq + std::cmp::PartialOrd + std::fmt::Debug + std::hash::Hash + std::marker::Copy + std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::RefUnwindSafe + std::panic::UnwindSafe>() {} fn f<>() { is::<ContactId>() } };

const _: () = { use tangency::ContactIter as _; };
const _: () = { fn is<'a, This: std::clone::Clone + std::fmt::Debug + std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::RefUnwindSafe + std::panic::UnwindSafe>() {} fn f<'a>() { is::<ContactIter<'a>>() } };
const _: () = { fn is<This: std::iter::ExactSizeIterator + std::iter::Iterator>() {} fn f<>() { is::<ContactIter<'static>>() } };

const _: () = { use tangency::ContactKey as _; };
const _: () = { fn f<>(p0: ContactKey) -> ContactKind { <ContactKey>::kind(p0) } };
const _: () = { fn f<>(p0: ContactKey) -> u32 { <ContactKey>::a(p0) } };
const _: () = { fn f<>(p0: ContactKey) -> u32 { <ContactKey>::b(p0) } };
const _: () = { fn is<This: bytemuck::Pod + bytemuck::Zeroable + std::clone::Clone + std::cmp::Eq + std::cmp::Ord + std::cmp::PartialEq + std::cmp::PartialOrd + std::fmt::Debug + std::hash::Hash + std::marker::Copy + std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::RefUnwindSafe + std::panic::UnwindSafe>() {} fn f<>() { is::<ContactKey>() } };

const _: () = { use tangency::ContactKind as _; };
const _: () = { fn f(value: &ContactKind) { if let ContactKind::VertexVertex { .. } = value { } } };
const _: () = { fn f(value: &ContactKind) { if let ContactKind::VertexEdge { .. } = value { } } };
const _: () = { fn f(value: &ContactKind) { if let ContactKind::VertexFace { .. } = value { } } };
const _: () = { fn f(value: &ContactKind) { if let ContactKind::EdgeEdge { .. } = value { } } };
const _: () = { fn f(value: &ContactKind) { if let ContactKind::VertexBox { .. } = value { } } };
const _: () = { fn f(value: &ContactKind) { if let ContactKind::BoxBox { .. } = value { } } };
const _: () = { fn f(value: &ContactKind) { if let ContactKind::EdgeFace { .. } = value { } } };
const _: () = { fn f<>(p0: ContactKind) -> &'static str { <ContactKind>::name(p0) } };
const _: () = { fn f<>(p0: ContactKind) -> [FeatureKind; 2] { <ContactKind>::features(p0) } };
const _: () = { fn is<This: std::clone::Clone + std::cmp::Eq + std::cmp::Ord + std::cmp::PartialEq + std::cmp::PartialOrd + std::fmt::Debug + std::fmt::Display + std::hash::Hash + std::marker::Copy + std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::RefUnwindSafe + std::panic::UnwindSafe>() {} fn f<>() { is::<ContactKind>() } };

const _: () = { use tangency::ContactQuery as _; };
const _: () = { fn f<>() -> ContactQuery { <ContactQuery>::new() } };
const _: () = { fn f<>(p0: ContactQuery, p1: f32) -> ContactQuery { <ContactQuery>::margin(p0, p1) } };
const _: () = { fn f<>(p0: ContactQuery, p1: bool) -> ContactQuery { <ContactQuery>::geometry(p0, p1) } };
const _: () = { fn f<>(p0: ContactQuery, p1: bool) -> ContactQuery { <ContactQuery>::ordered(p0, p1) } };
const _: () = { fn f<>(p0: ContactQuery, p1: bool) -> ContactQuery { <ContactQuery>::merged(p0, p1) } };
const _: () = { fn f<>(p0: ContactQuery, p1: bool) -> ContactQuery { <ContactQuery>::bounds_only(p0, p1) } };
const _: () = { fn f<>(p0: ContactQuery, p1: [f32; 3], p2: [f32; 3]) -> ContactQuery { <ContactQuery>::region(p0, p1, p2) } };
const _: () = { fn f<>(p0: ContactQuery, p1: u64) -> ContactQuery { <ContactQuery>::max_contacts(p0, p1) } };
const _: () = { fn is<This: std::clone::Clone + std::cmp::PartialEq + std::default::Default + std::fmt::Debug + std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::RefUnwindSafe + std::panic::UnwindSafe>() {} fn f<>() { is::<ContactQuery>() } };

const _: () = { use tangency::Contacts as _; };
const _: () = { fn f<'this>(p0: &'this Contacts) -> usize { <Contacts>::len(p0) } };
const _: () = { fn f<'this>(p0: &'this Contacts) -> bool { <Contacts>::is_empty(p0) } };
const _: () = { fn f<'this>(p0: &'this Contacts, p1: usize) -> std::option::Option<Contact> { <Contacts>::get(p0, p1) } };
const _: () = { fn f<'this>(p0: &'this Contacts) -> ContactIter<'this> { <Contacts>::iter(p0) } };
const _: () = { fn f<'this>(p0: &'this Contacts) -> &'this [ContactKey] { <Contacts>::keys(p0) } };
const _: () = { fn f<'this>(p0: &'this Contacts) -> std::option::Option<&'this [ContactGeometry]> { <Contacts>::geometry(p0) } };
const _: () = { fn f<'this>(p0: &'this Contacts) -> std::option::Option<&'this [CrossingGeometry]> { <Contacts>::crossing_geometry(p0) } };
const _: () = { fn f<'this>(p0: &'this Contacts) -> std::option::Option<&'this [Impact]> { <Contacts>::impacts(p0) } };
const _: () = { fn f<'this>(p0: &'this Contacts) -> std::option::Option<Estimate> { <Contacts>::estimate(p0) } };
const _: () = { fn f<'this>(p0: &'this Contacts) -> &'this Stats { <Contacts>::stats(p0) } };
const _: () = { fn f<'this>(p0: &'this Contacts) -> std::option::Option<SafeStep> { <Contacts>::safe_step(p0) } };
const _: () = { fn f<'this>(p0: &'this Contacts) -> std::option::Option<std::vec::Vec<f32>> { <Contacts>::earliest_impacts(p0) } };
const _: () = { fn is<This: std::clone::Clone + std::fmt::Debug + std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::RefUnwindSafe + std::panic::UnwindSafe>() {} fn f<>() { is::<Contacts>() } };
const _: () = { fn is<'a, This: std::iter::IntoIterator>() {} fn f<'a>() { is::<&'a Contacts>() } };

const _: () = { use tangency::CrossingGeometry as _; };
const _: () = { fn f<'this>(p0: &'this CrossingGeometry) -> [f32; 3] { <CrossingGeometry>::point(p0) } };
const _: () = { fn is<This: bytemuck::Pod + bytemuck::Zeroable + std::clone::Clone + std::cmp::PartialEq + std::fmt::Debug + std::marker::Copy + std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::RefUnwindSafe + std::panic::UnwindSafe>() {} fn f<>() { is::<CrossingGeometry>() } };

const _: () = { use tangency::CrossingQuery as _; };
const _: () = { fn f<>() -> CrossingQuery { <CrossingQuery>::new() } };
const _: () = { fn f<>(p0: CrossingQuery, p1: bool) -> CrossingQuery { <CrossingQuery>::geometry(p0, p1) } };
const _: () = { fn f<>(p0: CrossingQuery, p1: bool) -> CrossingQuery { <CrossingQuery>::ordered(p0, p1) } };
const _: () = { fn f<>(p0: CrossingQuery, p1: u64) -> CrossingQuery { <CrossingQuery>::max_crossings(p0, p1) } };
const _: () = { fn is<This: std::clone::Clone + std::cmp::PartialEq + std::default::Default + std::fmt::Debug + std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::RefUnwindSafe + std::panic::UnwindSafe>() {} fn f<>() { is::<CrossingQuery>() } };

const _: () = { use tangency::Detection as _; };
const _: () = { fn f(value: &Detection) { if let Detection::Discrete { .. } = value { } } };
const _: () = { fn f(value: &Detection) { if let Detection::SweptAgainstFixed { .. } = value { } } };
const _: () = { fn f(value: &Detection) { if let Detection::Swept { .. } = value { } } };
const _: () = { fn f(value: &Detection) { if let Detection::Speculative { .. } = value { } } };
const _: () = { fn is<This: std::clone::Clone + std::cmp::Eq + std::cmp::PartialEq + std::default::Default + std::fmt::Debug + std::hash::Hash + std::marker::Copy + std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::RefUnwindSafe + std::panic::UnwindSafe>() {} fn f<>() { is::<Detection>() } };

const _: () = { use tangency::Element as _; };
const _: () = { fn f(value: &Element) { if let Element::Body { body: f0, .. } = value { let _: &BodyId = f0; } } };
const _: () = { fn f(value: &Element) { if let Element::Particle { body: f0, index: f1, .. } = value { let _: &BodyId = f0; let _: &usize = f1; } } };
const _: () = { fn f(value: &Element) { if let Element::Vertex { body: f0, index: f1, .. } = value { let _: &BodyId = f0; let _: &usize = f1; } } };
const _: () = { fn f(value: &Element) { if let Element::Segment { body: f0, index: f1, .. } = value { let _: &BodyId = f0; let _: &usize = f1; } } };
const _: () = { fn f(value: &Element) { if let Element::Triangle { body: f0, index: f1, .. } = value { let _: &BodyId = f0; let _: &usize = f1; } } };
const _: () = { fn f(value: &Element) { if let Element::Box { body: f0, index: f1, .. } = value { let _: &BodyId = f0; let _: &usize = f1; } } };
const _: () = { fn f(value: &Element) { if let Element::Query { index: f0, .. } = value { let _: &usize = f0; } } };
const _: () = { fn f(value: &Element) { if let Element::Character { index: f0, .. } = value { let _: &usize = f0; } } };
const _: () = { fn f(value: &Element) { if let Element::Bounds { set: f0, index: f1, .. } = value { let _: &usize = f0; let _: &usize = f1; } } };
const _: () = { fn is<This: std::clone::Clone + std::cmp::Eq + std::cmp::PartialEq + std::fmt::Debug + std::fmt::Display + std::marker::Copy + std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::RefUnwindSafe + std::panic::UnwindSafe>() {} fn f<>() { is::<Element>() } };

const _: () = { use tangency::Engine as _; };
const _: () = { fn f<>() -> Result<Engine> { <Engine>::auto() } };
const _: () = { fn f<>() -> Result<Engine> { <Engine>::gpu() } };
const _: () = { fn f<>() -> impl std::iter::Iterator<Item = Result<Engine>> { <Engine>::gpus() } };
const _: () = { fn f<>() -> Engine { <Engine>::cpu() } };
const _: () = { fn f<>(p0: Baseline) -> Engine { <Engine>::baseline(p0) } };
const _: () = { fn f<>(p0: wgpu::Device, p1: wgpu::Queue) -> Result<Engine> { <Engine>::from_wgpu(p0, p1) } };
const _: () = { fn f<>() -> std::vec::Vec<AdapterInfo> { <Engine>::adapters() } };
const _: () = { fn f<'this>(p0: &'this Engine) -> Scene { <Engine>::scene(p0) } };
const _: () = { fn f<'this>(p0: &'this Engine) -> Broadphase { <Engine>::broadphase(p0) } };
const _: () = { fn f<'this>(p0: &'this Engine) -> Backend { <Engine>::backend(p0) } };
const _: () = { fn f<'this>(p0: &'this Engine) -> std::option::Option<&'this AdapterInfo> { <Engine>::adapter(p0) } };
const _: () = { fn f<'this>(p0: &'this Engine) -> std::option::Option<(&'this wgpu::Device, &'this wgpu::Queue, )> { <Engine>::wgpu(p0) } };
const _: () = { fn f<'this>(p0: &'this Engine) -> std::string::String { <Engine>::device_name(p0) } };
const _: () = { fn is<This: std::clone::Clone + std::fmt::Debug + std::marker::Send + std::marker::Sync + std::marker::Unpin>() {} fn f<>() { is::<Engine>() } };

const _: () = { use tangency::Error as _; };
const _: () = { fn f(value: &Error) { if let Error::NotFinite { element: f0, quantity: f1, value: f2, .. } = value { let _: &Element = f0; let _: &&'static str = f1; let _: &f32 = f2; } } };
const _: () = { fn f(value: &Error) { if let Error::OutOfRange { element: f0, quantity: f1, value: f2, .. } = value { let _: &Element = f0; let _: &&'static str = f1; let _: &f32 = f2; } } };
const _: () = { fn f(value: &Error) { if let Error::Negative { element: f0, quantity: f1, value: f2, .. } = value { let _: &Element = f0; let _: &&'static str = f1; let _: &f32 = f2; } } };
const _: () = { fn f(value: &Error) { if let Error::InvalidRotation { element: f0, .. } = value { let _: &Element = f0; } } };
const _: () = { fn f(value: &Error) { if let Error::InvalidDirection { element: f0, .. } = value { let _: &Element = f0; } } };
const _: () = { fn f(value: &Error) { if let Error::InvalidSetting { element: f0, quantity: f1, value: f2, range: f3, .. } = value { let _: &Element = f0; let _: &&'static str = f1; let _: &f32 = f2; let _: &&'static str = f3; } } };
const _: () = { fn f(value: &Error) { if let Error::InvalidRegion { axis: f0, lower: f1, upper: f2, .. } = value { let _: &&'static str = f0; let _: &f32 = f1; let _: &f32 = f2; } } };
const _: () = { fn f(value: &Error) { if let Error::InvertedBox { element: f0, axis: f1, .. } = value { let _: &Element = f0; let _: &&'static str = f1; } } };
const _: () = { fn f(value: &Error) { if let Error::LengthMismatch { body: f0, quantity: f1, expected: f2, found: f3, .. } = value { let _: &BodyId = f0; let _: &&'static str = f1; let _: &usize = f2; let _: &usize = f3; } } };
const _: () = { fn f(value: &Error) { if let Error::IndexOutOfRange { element: f0, index: f1, vertices: f2, .. } = value { let _: &Element = f0; let _: &u32 = f1; let _: &usize = f2; } } };
const _: () = { fn f(value: &Error) { if let Error::InvalidPeriodicBox { axis: f0, lower: f1, upper: f2, .. } = value { let _: &&'static str = f0; let _: &f32 = f1; let _: &f32 = f2; } } };
const _: () = { fn f(value: &Error) { if let Error::PeriodicBoxTooSmall { axis: f0, side: f1, reach: f2, .. } = value { let _: &&'static str = f0; let _: &f32 = f1; let _: &f32 = f2; } } };
const _: () = { fn f(value: &Error) { if let Error::Unsupported { what: f0, .. } = value { let _: &&'static str = f0; } } };
const _: () = { fn f(value: &Error) { if let Error::InvalidOption { option: f0, value: f1, range: f2, .. } = value { let _: &&'static str = f0; let _: &f32 = f1; let _: &&'static str = f2; } } };
const _: () = { fn f(value: &Error) { if let Error::UnknownBody { body: f0, .. } = value { let _: &BodyId = f0; } } };
const _: () = { fn f(value: &Error) { if let Error::TooLarge { what: f0, needed: f1, limit: f2, .. } = value { let _: &&'static str = f0; let _: &u64 = f1; let _: &u64 = f2; } } };
const _: () = { fn f(value: &Error) { if let Error::TooManyContacts { limit: f0, .. } = value { let _: &u64 = f0; } } };
const _: () = { fn f(value: &Error) { if let Error::InvalidBuffer { body: f0, reason: f1, .. } = value { let _: &BodyId = f0; let _: &&'static str = f1; } } };
const _: () = { fn f(value: &Error) { if let Error::BadPosition { element: f0, .. } = value { let _: &Element = f0; } } };
const _: () = { fn f(value: &Error) { if let Error::NeedsRoom { contacts: f0, .. } = value { let _: &u64 = f0; } } };
const _: () = { fn f(value: &Error) { if let Error::NoAdapter { reason: f0, .. } = value { let _: &std::string::String = f0; } } };
const _: () = { fn f(value: &Error) { if let Error::DeviceLost { reason: f0, .. } = value { let _: &std::string::String = f0; } } };
const _: () = { fn f(value: &Error) { if let Error::OutOfMemory { memory: f0, .. } = value { let _: &&'static str = f0; } } };
const _: () = { fn f(value: &Error) { if let Error::Device { reason: f0, .. } = value { let _: &std::string::String = f0; } } };
const _: () = { fn f<'this>(p0: &'this Error) -> bool { <Error>::is_device_failure(p0) } };
const _: () = { fn f<'this>(p0: &'this Error) -> std::option::Option<Element> { <Error>::element(p0) } };
const _: () = { fn is<This: std::clone::Clone + std::error::Error + std::fmt::Debug + std::fmt::Display + std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::RefUnwindSafe + std::panic::UnwindSafe>() {} fn f<>() { is::<Error>() } };

const _: () = { use tangency::Estimate as _; };
const _: () = { fn f<'this>(p0: &'this Estimate) -> u64 { <Estimate>::contacts(p0) } };
const _: () = { fn f<'this>(p0: &'this Estimate) -> u64 { <Estimate>::low(p0) } };
const _: () = { fn f<'this>(p0: &'this Estimate) -> u64 { <Estimate>::high(p0) } };
const _: () = { fn f<'this>(p0: &'this Estimate) -> bool { <Estimate>::is_exact(p0) } };
const _: () = { fn is<This: std::clone::Clone + std::cmp::Eq + std::cmp::PartialEq + std::fmt::Debug + std::marker::Copy + std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::RefUnwindSafe + std::panic::UnwindSafe>() {} fn f<>() { is::<Estimate>() } };

const _: () = { use tangency::Events as _; };
const _: () = { fn f<'this>(p0: &'this Events) -> impl std::iter::ExactSizeIterator<Item = Contact> { <Events>::began(p0) } };
const _: () = { fn f<'this>(p0: &'this Events) -> impl std::iter::ExactSizeIterator<Item = Contact> { <Events>::continued(p0) } };
const _: () = { fn f<'this>(p0: &'this Events) -> impl std::iter::ExactSizeIterator<Item = Contact> { <Events>::ended(p0) } };
const _: () = { fn f<'this>(p0: &'this Events) -> &'this Contacts { <Events>::contacts(p0) } };
const _: () = { fn f<'this>(p0: &'this Events) -> BodyEvents { <Events>::by_body(p0) } };
const _: () = { fn f<'this>(p0: &'this Events) -> &'this Stats { <Events>::stats(p0) } };
const _: () = { fn is<This: std::clone::Clone + std::fmt::Debug + std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::RefUnwindSafe + std::panic::UnwindSafe>() {} fn f<>() { is::<Events>() } };

const _: () = { use tangency::Feature as _; };
const _: () = { fn f<'this>(p0: &'this Feature) -> BodyId { <Feature>::body(p0) } };
const _: () = { fn f<'this>(p0: &'this Feature) -> FeatureKind { <Feature>::kind(p0) } };
const _: () = { fn f<'this>(p0: &'this Feature) -> u32 { <Feature>::index(p0) } };
const _: () = { fn f<'this>(p0: &'this Feature) -> &'this [u32] { <Feature>::vertices(p0) } };
const _: () = { fn is<This: std::clone::Clone + std::cmp::Eq + std::cmp::Ord + std::cmp::PartialEq + std::cmp::PartialOrd + std::fmt::Debug + std::hash::Hash + std::marker::Copy + std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::RefUnwindSafe + std::panic::UnwindSafe>() {} fn f<>() { is::<Feature>() } };

const _: () = { use tangency::FeatureKind as _; };
const _: () = { fn f(value: &FeatureKind) { if let FeatureKind::Vertex { .. } = value { } } };
const _: () = { fn f(value: &FeatureKind) { if let FeatureKind::Edge { .. } = value { } } };
const _: () = { fn f(value: &FeatureKind) { if let FeatureKind::Face { .. } = value { } } };
const _: () = { fn f(value: &FeatureKind) { if let FeatureKind::Box { .. } = value { } } };
const _: () = { fn is<This: std::clone::Clone + std::cmp::Eq + std::cmp::Ord + std::cmp::PartialEq + std::cmp::PartialOrd + std::fmt::Debug + std::hash::Hash + std::marker::Copy + std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::RefUnwindSafe + std::panic::UnwindSafe>() {} fn f<>() { is::<FeatureKind>() } };

const _: () = { use tangency::Filter as _; };
const _: () = { const fn f<>() -> Filter { <Filter>::new() } };
const _: () = { const fn f<>(p0: Filter, p1: u32) -> Filter { <Filter>::layer(p0, p1) } };
const _: () = { const fn f<>(p0: Filter, p1: u32) -> Filter { <Filter>::mask(p0, p1) } };
const _: () = { const fn f<>(p0: Filter, p1: bool) -> Filter { <Filter>::self_collision(p0, p1) } };
const _: () = { const fn f<>(p0: Filter, p1: bool) -> Filter { <Filter>::fixed(p0, p1) } };
const _: () = { const fn f<>(p0: Filter, p1: u32) -> Filter { <Filter>::rings(p0, p1) } };
const _: () = { const fn f<>(p0: Filter, p1: u32) -> Filter { <Filter>::world(p0, p1) } };
const _: () = { const fn f<>(p0: Filter, p1: Detection) -> Filter { <Filter>::detection(p0, p1) } };
const _: () = { fn is<This: std::clone::Clone + std::cmp::Eq + std::cmp::PartialEq + std::default::Default + std::fmt::Debug + std::hash::Hash + std::marker::Copy + std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::RefUnwindSafe + std::panic::UnwindSafe>() {} fn f<>() { is::<Filter>() } };

const _: () = { use tangency::Hit as _; };
const _: () = { fn f<'this>(p0: &'this Hit) -> usize { <Hit>::query(p0) } };
const _: () = { fn f<'this>(p0: &'this Hit) -> Feature { <Hit>::feature(p0) } };
const _: () = { fn f<'this>(p0: &'this Hit) -> f32 { <Hit>::distance(p0) } };
const _: () = { fn f<'this>(p0: &'this Hit) -> f32 { <Hit>::depth(p0) } };
const _: () = { fn f<'this>(p0: &'this Hit) -> [f32; 3] { <Hit>::point(p0) } };
const _: () = { fn f<'this>(p0: &'this Hit) -> [f32; 3] { <Hit>::normal(p0) } };
const _: () = { fn is<This: std::clone::Clone + std::cmp::PartialEq + std::fmt::Debug + std::marker::Copy + std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::RefUnwindSafe + std::panic::UnwindSafe>() {} fn f<>() { is::<Hit>() } };

const _: () = { use tangency::HitIter as _; };
const _: () = { fn is<'a, This: std::clone::Clone + std::fmt::Debug + std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::RefUnwindSafe + std::panic::UnwindSafe>() {} fn f<'a>() { is::<HitIter<'a>>() } };
const _: () = { fn is<This: std::iter::ExactSizeIterator + std::iter::Iterator>() {} fn f<>() { is::<HitIter<'static>>() } };

const _: () = { use tangency::HitQuery as _; };
const _: () = { fn f<>() -> HitQuery { <HitQuery>::first() } };
const _: () = { fn f<>() -> HitQuery { <HitQuery>::any() } };
const _: () = { fn f<>() -> HitQuery { <HitQuery>::all() } };
const _: () = { fn f<>(p0: HitQuery, p1: u64) -> HitQuery { <HitQuery>::max_hits(p0, p1) } };
const _: () = { fn is<This: std::clone::Clone + std::cmp::PartialEq + std::fmt::Debug + std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::RefUnwindSafe + std::panic::UnwindSafe>() {} fn f<>() { is::<HitQuery>() } };

const _: () = { use tangency::Hits as _; };
const _: () = { fn f<'this>(p0: &'this Hits) -> usize { <Hits>::len(p0) } };
const _: () = { fn f<'this>(p0: &'this Hits) -> bool { <Hits>::is_empty(p0) } };
const _: () = { fn f<'this>(p0: &'this Hits, p1: usize) -> std::option::Option<Hit> { <Hits>::get(p0, p1) } };
const _: () = { fn f<'this>(p0: &'this Hits) -> HitIter<'this> { <Hits>::iter(p0) } };
const _: () = { fn f<'this>(p0: &'this Hits, p1: usize) -> HitIter<'this> { <Hits>::of(p0, p1) } };
const _: () = { fn f<'this>(p0: &'this Hits) -> &'this Stats { <Hits>::stats(p0) } };
const _: () = { fn is<This: std::clone::Clone + std::fmt::Debug + std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::RefUnwindSafe + std::panic::UnwindSafe>() {} fn f<>() { is::<Hits>() } };
const _: () = { fn is<'a, This: std::iter::IntoIterator>() {} fn f<'a>() { is::<&'a Hits>() } };

const _: () = { use tangency::Impact as _; };
const _: () = { fn f<'this>(p0: &'this Impact) -> f32 { <Impact>::time(p0) } };
const _: () = { fn f<'this>(p0: &'this Impact) -> ImpactStatus { <Impact>::status(p0) } };
const _: () = { fn f<'this>(p0: &'this Impact) -> f32 { <Impact>::safe_step(p0) } };
const _: () = { fn f<'this>(p0: &'this Impact) -> bool { <Impact>::is_stuck(p0) } };
const _: () = { fn f<'this>(p0: &'this Impact) -> bool { <Impact>::is_cut_short(p0) } };
const _: () = { fn is<This: bytemuck::Pod + bytemuck::Zeroable + std::clone::Clone + std::cmp::PartialEq + std::fmt::Debug + std::marker::Copy + std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::RefUnwindSafe + std::panic::UnwindSafe>() {} fn f<>() { is::<Impact>() } };

const _: () = { use tangency::ImpactStatus as _; };
const _: () = { fn f(value: &ImpactStatus) { if let ImpactStatus::Hit { .. } = value { } } };
const _: () = { fn f(value: &ImpactStatus) { if let ImpactStatus::Touching { .. } = value { } } };
const _: () = { fn f(value: &ImpactStatus) { if let ImpactStatus::Unresolved { .. } = value { } } };
const _: () = { fn f(value: &ImpactStatus) { if let ImpactStatus::Speculative { .. } = value { } } };
const _: () = { fn f<>(p0: ImpactStatus) -> &'static str { <ImpactStatus>::name(p0) } };
const _: () = { fn is<This: std::clone::Clone + std::cmp::Eq + std::cmp::PartialEq + std::fmt::Debug + std::fmt::Display + std::hash::Hash + std::marker::Copy + std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::RefUnwindSafe + std::panic::UnwindSafe>() {} fn f<>() { is::<ImpactStatus>() } };

const _: () = { use tangency::MAX_COORDINATE as _; };
const _: () = { const C: f32 = MAX_COORDINATE; };

const _: () = { use tangency::Mesh as _; };
const _: () = { fn f<>(p0: Mesh<'_>, p1: f32) -> Mesh<'_> { <Mesh<'_>>::radius(p0, p1) } };
const _: () = { fn f<>(p0: Mesh<'_>, p1: Filter) -> Mesh<'_> { <Mesh<'_>>::filter(p0, p1) } };
const _: () = { fn f<'a>(p0: &'a [[f32; 3]], p1: &'a [[u32; 3]]) -> Mesh<'a> { <Mesh<'a>>::new(p0, p1) } };
const _: () = { fn f<'a>(p0: Mesh<'a>, p1: &'a [[u32; 2]]) -> Mesh<'a> { <Mesh<'a>>::segments(p0, p1) } };
const _: () = { fn is<'a, This: std::clone::Clone + std::fmt::Debug + std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::RefUnwindSafe + std::panic::UnwindSafe>() {} fn f<'a>() { is::<Mesh<'a>>() } };
const _: () = { fn is<'a, This: std::convert::From<Mesh<'a>>>() {} fn f<'a>() { is::<Body<'a>>() } };

const _: () = { use tangency::OrientedBox as _; };
const _: () = { fn f<>(p0: [f32; 3], p1: [f32; 3]) -> OrientedBox { <OrientedBox>::new(p0, p1) } };
const _: () = { fn f<>(p0: OrientedBox, p1: [f32; 4]) -> OrientedBox { <OrientedBox>::rotation(p0, p1) } };
const _: () = { fn f<'this>(p0: &'this OrientedBox) -> [f32; 3] { <OrientedBox>::centre(p0) } };
const _: () = { fn f<'this>(p0: &'this OrientedBox) -> [f32; 3] { <OrientedBox>::half_extents(p0) } };
const _: () = { fn f<'this>(p0: &'this OrientedBox) -> [f32; 4] { <OrientedBox>::quaternion(p0) } };
const _: () = { fn is<This: std::clone::Clone + std::cmp::PartialEq + std::fmt::Debug + std::marker::Copy + std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::RefUnwindSafe + std::panic::UnwindSafe>() {} fn f<>() { is::<OrientedBox>() } };

const _: () = { use tangency::PairQuery as _; };
const _: () = { fn f<>() -> PairQuery { <PairQuery>::new() } };
const _: () = { fn f<>(p0: PairQuery, p1: bool) -> PairQuery { <PairQuery>::ordered(p0, p1) } };
const _: () = { fn f<>(p0: PairQuery, p1: u64) -> PairQuery { <PairQuery>::max_pairs(p0, p1) } };
const _: () = { fn is<This: std::clone::Clone + std::cmp::PartialEq + std::default::Default + std::fmt::Debug + std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::RefUnwindSafe + std::panic::UnwindSafe>() {} fn f<>() { is::<PairQuery>() } };

const _: () = { use tangency::Pairs as _; };
const _: () = { fn f<'this>(p0: &'this Pairs) -> &'this [[u32; 2]] { <Pairs>::as_slice(p0) } };
const _: () = { fn f<'this>(p0: &'this Pairs) -> &'this Stats { <Pairs>::stats(p0) } };
const _: () = { fn is<This: std::clone::Clone + std::fmt::Debug + std::marker::Send + std::marker::Sync + std::marker::Unpin + std::ops::Deref + std::panic::RefUnwindSafe + std::panic::UnwindSafe>() {} fn f<>() { is::<Pairs>() } };
const _: () = { fn is<'a, This: std::iter::IntoIterator>() {} fn f<'a>() { is::<&'a Pairs>() } };

const _: () = { use tangency::Particles as _; };
const _: () = { fn f<>(p0: Particles<'_>, p1: f32) -> Particles<'_> { <Particles<'_>>::radius(p0, p1) } };
const _: () = { fn f<>(p0: Particles<'_>, p1: Filter) -> Particles<'_> { <Particles<'_>>::filter(p0, p1) } };
const _: () = { fn f<'a>(p0: &'a [[f32; 3]]) -> Particles<'a> { <Particles<'a>>::new(p0) } };
const _: () = { fn f<'a>(p0: Particles<'a>, p1: &'a [f32]) -> Particles<'a> { <Particles<'a>>::radii(p0, p1) } };
const _: () = { fn is<'a, This: std::clone::Clone + std::fmt::Debug + std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::RefUnwindSafe + std::panic::UnwindSafe>() {} fn f<'a>() { is::<Particles<'a>>() } };
const _: () = { fn is<'a, This: std::convert::From<Particles<'a>>>() {} fn f<'a>() { is::<Body<'a>>() } };

const _: () = { use tangency::Pending as _; };
const _: () = { fn f<T>(p0: Pending<T>) -> Result<T> { <Pending<T>>::wait(p0) } };
const _: () = { fn is<T, This: std::fmt::Debug + std::future::Future + std::marker::Send + std::marker::Unpin>() {} fn f<T>() { is::<T, Pending<T>>() } };

const _: () = { use tangency::PeriodicBox as _; };
const _: () = { fn f<>(p0: [f32; 3], p1: [f32; 3]) -> PeriodicBox { <PeriodicBox>::new(p0, p1) } };
const _: () = { fn f<>(p0: PeriodicBox, p1: [bool; 3]) -> PeriodicBox { <PeriodicBox>::axes(p0, p1) } };
const _: () = { fn f<'this>(p0: &'this PeriodicBox) -> [std::option::Option<[f32; 2]>; 3] { <PeriodicBox>::faces(p0) } };
const _: () = { fn is<This: std::clone::Clone + std::cmp::PartialEq + std::fmt::Debug + std::marker::Copy + std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::RefUnwindSafe + std::panic::UnwindSafe>() {} fn f<>() { is::<PeriodicBox>() } };

const _: () = { use tangency::Placement as _; };
const _: () = { fn f<'this>(p0: &'this Placement) -> [f32; 3] { <Placement>::position(p0) } };
const _: () = { fn f<'this>(p0: &'this Placement) -> bool { <Placement>::is_grounded(p0) } };
const _: () = { fn f<'this>(p0: &'this Placement) -> std::option::Option<Hit> { <Placement>::ground(p0) } };
const _: () = { fn f<'this>(p0: &'this Placement) -> std::option::Option<Hit> { <Placement>::obstacle(p0) } };
const _: () = { fn is<This: std::clone::Clone + std::cmp::PartialEq + std::fmt::Debug + std::marker::Copy + std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::RefUnwindSafe + std::panic::UnwindSafe>() {} fn f<>() { is::<Placement>() } };

const _: () = { use tangency::Pose as _; };
const _: () = { fn f<>(p0: [impl std::convert::Into<f64>; 3]) -> Pose { <Pose>::at(p0) } };
const _: () = { fn f<>(p0: Pose, p1: [impl std::convert::Into<f64>; 4]) -> Pose { <Pose>::rotation(p0, p1) } };
const _: () = { fn f<>(p0: Pose, p1: [impl std::convert::Into<f64>; 3], p2: impl std::convert::Into<f64>) -> Pose { <Pose>::axis_angle(p0, p1, p2) } };
const _: () = { fn f<'this>(p0: &'this Pose) -> [f64; 3] { <Pose>::position(p0) } };
const _: () = { fn f<'this>(p0: &'this Pose) -> [f64; 4] { <Pose>::quaternion(p0) } };
const _: () = { fn is<This: std::clone::Clone + std::cmp::PartialEq + std::default::Default + std::fmt::Debug + std::marker::Copy + std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::RefUnwindSafe + std::panic::UnwindSafe>() {} fn f<>() { is::<Pose>() } };

const _: () = { use tangency::PositionBuffer as _; };
const _: () = { fn f<>(p0: &wgpu::Buffer) -> PositionBuffer { <PositionBuffer>::new(p0) } };
const _: () = { fn f<>(p0: PositionBuffer, p1: u64) -> PositionBuffer { <PositionBuffer>::offset(p0, p1) } };
const _: () = { fn f<>(p0: PositionBuffer, p1: u64) -> PositionBuffer { <PositionBuffer>::stride(p0, p1) } };
const _: () = { fn is<This: std::clone::Clone + std::fmt::Debug + std::marker::Send + std::marker::Sync + std::marker::Unpin>() {} fn f<>() { is::<PositionBuffer>() } };

const _: () = { use tangency::Probe as _; };
const _: () = { fn f<>(p0: [f32; 3]) -> Probe { <Probe>::point(p0) } };
const _: () = { fn f<>(p0: [f32; 3], p1: f32) -> Probe { <Probe>::sphere(p0, p1) } };
const _: () = { fn f<>(p0: [[f32; 3]; 2], p1: f32) -> Probe { <Probe>::capsule(p0, p1) } };
const _: () = { fn f<>(p0: OrientedBox) -> Probe { <Probe>::oriented_box(p0) } };
const _: () = { fn f<>(p0: Probe, p1: f32) -> Probe { <Probe>::reach(p0, p1) } };
const _: () = { fn f<>(p0: Probe, p1: u32) -> Probe { <Probe>::mask(p0, p1) } };
const _: () = { fn f<>(p0: Probe, p1: u32) -> Probe { <Probe>::world(p0, p1) } };
const _: () = { fn is<This: std::clone::Clone + std::cmp::PartialEq + std::fmt::Debug + std::marker::Copy + std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::RefUnwindSafe + std::panic::UnwindSafe>() {} fn f<>() { is::<Probe>() } };

const _: () = { use tangency::ResidentContacts as _; };
const _: () = { fn f<'this>(p0: &'this mut ResidentContacts, p1: BodyId, p2: PositionBuffer) { <ResidentContacts>::set_positions(p0, p1, p2) } };
const _: () = { fn f<'this>(p0: &'this ResidentContacts) -> &'this wgpu::Buffer { <ResidentContacts>::status(p0) } };
const _: () = { fn f<'this>(p0: &'this ResidentContacts) -> &'this wgpu::Buffer { <ResidentContacts>::keys(p0) } };
const _: () = { fn f<'this>(p0: &'this ResidentContacts) -> &'this wgpu::Buffer { <ResidentContacts>::geometry(p0) } };
const _: () = { fn f<'this>(p0: &'this ResidentContacts) -> u64 { <ResidentContacts>::capacity(p0) } };
const _: () = { fn f<'this>(p0: &'this ResidentContacts) -> Pending<ResidentStatus> { <ResidentContacts>::start_status(p0) } };
const _: () = { fn f<'this>(p0: &'this ResidentContacts) -> Pending<Contacts> { <ResidentContacts>::start_contacts(p0) } };
const _: () = { fn f<'this>(p0: &'this mut ResidentContacts, p1: &ResidentStatus) -> Result<bool> { <ResidentContacts>::make_room(p0, p1) } };
const _: () = { fn is<This: std::fmt::Debug + std::marker::Send + std::marker::Sync + std::marker::Unpin>() {} fn f<>() { is::<ResidentContacts>() } };

const _: () = { use tangency::ResidentStatus as _; };
const _: () = { fn f<'this>(p0: &'this ResidentStatus) -> bool { <ResidentStatus>::is_complete(p0) } };
const _: () = { fn f<'this>(p0: &'this ResidentStatus) -> u64 { <ResidentStatus>::needed(p0) } };
const _: () = { fn f<'this>(p0: &'this ResidentStatus) -> u64 { <ResidentStatus>::missed(p0) } };
const _: () = { fn f<'this>(p0: &'this ResidentStatus) -> bool { <ResidentStatus>::has_overflowed(p0) } };
const _: () = { fn f<'this>(p0: &'this ResidentStatus) -> bool { <ResidentStatus>::is_unfinished(p0) } };
const _: () = { fn f<'this>(p0: &'this ResidentStatus) -> std::option::Option<Element> { <ResidentStatus>::bad_position(p0) } };
const _: () = { fn f<'this>(p0: &'this ResidentStatus) -> Result<()> { <ResidentStatus>::check(p0) } };
const _: () = { fn is<This: std::clone::Clone + std::fmt::Debug + std::marker::Send + std::marker::Sync + std::marker::Unpin>() {} fn f<>() { is::<ResidentStatus>() } };

const _: () = { use tangency::Result as _; };

const _: () = { use tangency::RigidMotion as _; };
const _: () = { fn f<>(p0: Pose, p1: Pose) -> RigidMotion { <RigidMotion>::between(p0, p1) } };
const _: () = { fn f<>(p0: Pose, p1: [impl std::convert::Into<f64>; 3], p2: [impl std::convert::Into<f64>; 3]) -> RigidMotion { <RigidMotion>::new(p0, p1, p2) } };
const _: () = { fn f<'this>(p0: &'this RigidMotion, p1: impl std::convert::Into<f64>) -> Pose { <RigidMotion>::pose_at(p0, p1) } };
const _: () = { fn is<This: std::clone::Clone + std::cmp::PartialEq + std::fmt::Debug + std::marker::Copy + std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::RefUnwindSafe + std::panic::UnwindSafe>() {} fn f<>() { is::<RigidMotion>() } };

const _: () = { use tangency::SafeStep as _; };
const _: () = { fn f<'this>(p0: &'this SafeStep) -> f32 { <SafeStep>::fraction(p0) } };
const _: () = { fn f<'this>(p0: &'this SafeStep) -> std::option::Option<Contact> { <SafeStep>::limiting_pair(p0) } };
const _: () = { fn f<'this>(p0: &'this SafeStep) -> impl std::iter::Iterator<Item = Contact> { <SafeStep>::stuck_pairs(p0) } };
const _: () = { fn f<'this>(p0: &'this SafeStep) -> &'this Contacts { <SafeStep>::pairs(p0) } };
const _: () = { fn is<This: std::clone::Clone + std::fmt::Debug + std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::RefUnwindSafe + std::panic::UnwindSafe>() {} fn f<>() { is::<SafeStep>() } };

const _: () = { use tangency::Sampler as _; };
const _: () = { fn f<>(p0: u64) -> Sampler { <Sampler>::new(p0) } };
const _: () = { fn f<>(p0: std::time::Duration) -> Sampler { <Sampler>::timed(p0) } };
const _: () = { fn f<>(p0: Sampler, p1: u64) -> Sampler { <Sampler>::seed(p0, p1) } };
const _: () = { fn f<>(p0: Sampler, p1: bool) -> Sampler { <Sampler>::hierarchy(p0, p1) } };
const _: () = { fn f<>(p0: Sampler, p1: bool) -> Sampler { <Sampler>::bias(p0, p1) } };
const _: () = { fn f<>(p0: Sampler, p1: bool) -> Sampler { <Sampler>::descent(p0, p1) } };
const _: () = { fn f<>(p0: Sampler, p1: bool) -> Sampler { <Sampler>::active_pairs(p0, p1) } };
const _: () = { fn f<'this>(p0: &'this Sampler) -> u64 { <Sampler>::budget(p0) } };
const _: () = { fn f<'this>(p0: &'this mut Sampler, p1: u64) { <Sampler>::set_budget(p0, p1) } };
const _: () = { fn is<This: std::clone::Clone + std::fmt::Debug + std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::RefUnwindSafe + std::panic::UnwindSafe>() {} fn f<>() { is::<Sampler>() } };

const _: () = { use tangency::Scene as _; };
const _: () = { fn f<'this>(p0: &'this mut Scene, p1: &[Character]) -> Result<std::vec::Vec<Placement>> { <Scene>::move_characters(p0, p1) } };
const _: () = { fn f<'this>(p0: &'this mut Scene, p1: BodyId, p2: &[[f32; 3]], p3: &[[f32; 3]]) -> Result<()> { <Scene>::set_motion(p0, p1, p2, p3) } };
const _: () = { fn f<'this>(p0: &'this mut Scene, p1: &SweepQuery) -> Result<Contacts> { <Scene>::sweep(p0, p1) } };
const _: () = { fn f<'this>(p0: &'this mut Scene, p1: &SweepQuery) -> Pending<Contacts> { <Scene>::start_sweep(p0, p1) } };
const _: () = { fn f<'this>(p0: &'this mut Scene, p1: &SweepQuery) -> Result<SafeStep> { <Scene>::safe_step(p0, p1) } };
const _: () = { fn f<'this>(p0: &'this mut Scene, p1: &SweepQuery) -> Pending<SafeStep> { <Scene>::start_safe_step(p0, p1) } };
const _: () = { fn f<'this>(p0: &'this mut Scene, p1: &SpeculativeQuery) -> Result<Contacts> { <Scene>::speculative_contacts(p0, p1) } };
const _: () = { fn f<'this>(p0: &'this mut Scene, p1: &SpeculativeQuery) -> Pending<Contacts> { <Scene>::start_speculative_contacts(p0, p1) } };
const _: () = { fn f<'this>(p0: &'this mut Scene, p1: &[Cast], p2: &HitQuery) -> Result<Hits> { <Scene>::cast(p0, p1, p2) } };
const _: () = { fn f<'this>(p0: &'this mut Scene, p1: &[Cast], p2: &HitQuery) -> Pending<Hits> { <Scene>::start_cast(p0, p1, p2) } };
const _: () = { fn f<'this>(p0: &'this mut Scene, p1: &[Probe]) -> Result<Hits> { <Scene>::closest_points(p0, p1) } };
const _: () = { fn f<'this>(p0: &'this mut Scene, p1: &[Probe]) -> Pending<Hits> { <Scene>::start_closest_points(p0, p1) } };
const _: () = { fn f<'this>(p0: &'this mut Scene, p1: &[Probe], p2: &HitQuery) -> Result<Hits> { <Scene>::overlaps(p0, p1, p2) } };
const _: () = { fn f<'this>(p0: &'this mut Scene, p1: &[Probe], p2: &HitQuery) -> Pending<Hits> { <Scene>::start_overlaps(p0, p1, p2) } };
const _: () = { fn f<'this>(p0: &'this mut Scene, p1: &ContactQuery) -> Result<Contacts> { <Scene>::contacts(p0, p1) } };
const _: () = { fn f<'this>(p0: &'this mut Scene, p1: &ContactQuery) -> Pending<Contacts> { <Scene>::start_contacts(p0, p1) } };
const _: () = { fn f<'this>(p0: &'this mut Scene, p1: &ContactQuery, p2: &mut Tracker) -> Result<Events> { <Scene>::events(p0, p1, p2) } };
const _: () = { fn f<'this>(p0: &'this mut Scene, p1: &CrossingQuery) -> Result<Contacts> { <Scene>::crossings(p0, p1) } };
const _: () = { fn f<'this>(p0: &'this mut Scene, p1: &CrossingQuery) -> Pending<Contacts> { <Scene>::start_crossings(p0, p1) } };
const _: () = { fn f<'this>(p0: &'this mut Scene, p1: Contacts) { <Scene>::recycle(p0, p1) } };
const _: () = { fn f<'this>(p0: &'this Scene, p1: &ContactQuery, p2: u64) -> Result<ResidentContacts> { <Scene>::resident_contacts(p0, p1, p2) } };
const _: () = { fn f<'this>(p0: &'this mut Scene, p1: &mut wgpu::CommandEncoder, p2: &mut ResidentContacts) -> Result<Stats> { <Scene>::record(p0, p1, p2) } };
const _: () = { fn f<'this>(p0: &'this mut Scene, p1: BodyId, p2: Pose) -> Result<()> { <Scene>::set_pose(p0, p1, p2) } };
const _: () = { fn f<'this>(p0: &'this mut Scene, p1: BodyId, p2: RigidMotion) -> Result<()> { <Scene>::set_rigid_motion(p0, p1, p2) } };
const _: () = { fn f<'this>(p0: &'this mut Scene, p1: BodyId, p2: &[OrientedBox]) -> Result<()> { <Scene>::set_boxes(p0, p1, p2) } };
const _: () = { fn f<'this>(p0: &'this mut Scene, p1: &ContactQuery, p2: &mut Sampler) -> Result<Contacts> { <Scene>::sample(p0, p1, p2) } };
const _: () = { fn f<'this>(p0: &'this mut Scene, p1: &ContactQuery, p2: &Sampler) -> Pending<(Contacts, Sampler, )> { <Scene>::start_sample(p0, p1, p2) } };
const _: () = { fn f<'this>(p0: &'this mut Scene, p1: BodyId, p2: &[[f32; 3]]) -> Result<()> { <Scene>::set_positions(p0, p1, p2) } };
const _: () = { fn f<'this>(p0: &'this mut Scene, p1: BodyId, p2: &[f32]) -> Result<()> { <Scene>::set_radii(p0, p1, p2) } };
const _: () = { fn f<'this>(p0: &'this mut Scene, p1: BodyId, p2: f32) -> Result<()> { <Scene>::set_radius(p0, p1, p2) } };
const _: () = { fn f<'this>(p0: &'this mut Scene, p1: BodyId, p2: Filter) -> Result<()> { <Scene>::set_filter(p0, p1, p2) } };
const _: () = { fn f<'this>(p0: &'this mut Scene, p1: std::option::Option<PeriodicBox>) -> Result<()> { <Scene>::set_periodic_box(p0, p1) } };
const _: () = { fn f<'this>(p0: &'this mut Scene, p1: UpdatePolicy) { <Scene>::set_update_policy(p0, p1) } };
const _: () = { fn f<'this>(p0: &'this mut Scene, p1: f32) -> Result<()> { <Scene>::set_skin(p0, p1) } };
const _: () = { fn f<'this>(p0: &'this mut Scene) { <Scene>::rebuild(p0) } };
const _: () = { fn f<'this, 'a>(p0: &'this mut Scene, p1: impl std::convert::Into<Body<'a>>) -> Result<BodyId> { <Scene>::add(p0, p1) } };
const _: () = { fn f<'this>(p0: &'this mut Scene, p1: BodyId) -> Result<()> { <Scene>::remove(p0, p1) } };
const _: () = { fn f<'this>(p0: &'this Scene) -> usize { <Scene>::vertex_count(p0) } };
const _: () = { fn f<'this>(p0: &'this Scene) -> usize { <Scene>::triangle_count(p0) } };
const _: () = { fn f<'this>(p0: &'this Scene, p1: BodyId) -> Result<&'this [[u32; 2]]> { <Scene>::edges(p0, p1) } };
const _: () = { fn f<'this>(p0: &'this Scene, p1: BodyId, p2: FeatureKind) -> Result<u32> { <Scene>::first_feature(p0, p1, p2) } };
const _: () = { fn is<This: std::fmt::Debug + std::marker::Send + std::marker::Sync + std::marker::Unpin>() {} fn f<>() { is::<Scene>() } };

const _: () = { use tangency::SpeculativeQuery as _; };
const _: () = { fn f<>() -> SpeculativeQuery { <SpeculativeQuery>::new() } };
const _: () = { fn f<>(p0: SpeculativeQuery, p1: f32) -> SpeculativeQuery { <SpeculativeQuery>::margin(p0, p1) } };
const _: () = { fn f<>(p0: SpeculativeQuery, p1: f32) -> SpeculativeQuery { <SpeculativeQuery>::max_turn(p0, p1) } };
const _: () = { fn f<>(p0: SpeculativeQuery, p1: bool) -> SpeculativeQuery { <SpeculativeQuery>::drop_ghosts(p0, p1) } };
const _: () = { fn f<>(p0: SpeculativeQuery, p1: bool) -> SpeculativeQuery { <SpeculativeQuery>::geometry(p0, p1) } };
const _: () = { fn f<>(p0: SpeculativeQuery, p1: bool) -> SpeculativeQuery { <SpeculativeQuery>::ordered(p0, p1) } };
const _: () = { fn f<>(p0: SpeculativeQuery, p1: u64) -> SpeculativeQuery { <SpeculativeQuery>::max_contacts(p0, p1) } };
const _: () = { fn is<This: std::clone::Clone + std::cmp::PartialEq + std::default::Default + std::fmt::Debug + std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::RefUnwindSafe + std::panic::UnwindSafe>() {} fn f<>() { is::<SpeculativeQuery>() } };

const _: () = { use tangency::Stage as _; };
const _: () = { fn f(value: &Stage) { if let Stage::Upload { .. } = value { } } };
const _: () = { fn f(value: &Stage) { if let Stage::Bounds { .. } = value { } } };
const _: () = { fn f(value: &Stage) { if let Stage::Keys { .. } = value { } } };
const _: () = { fn f(value: &Stage) { if let Stage::Sort { .. } = value { } } };
const _: () = { fn f(value: &Stage) { if let Stage::Tree { .. } = value { } } };
const _: () = { fn f(value: &Stage) { if let Stage::Traversal { .. } = value { } } };
const _: () = { fn f(value: &Stage) { if let Stage::Sampling { .. } = value { } } };
const _: () = { fn f(value: &Stage) { if let Stage::Order { .. } = value { } } };
const _: () = { fn f(value: &Stage) { if let Stage::Geometry { .. } = value { } } };
const _: () = { fn f(value: &Stage) { if let Stage::Readback { .. } = value { } } };
const _: () = { fn f(value: &Stage) { if let Stage::Referee { .. } = value { } } };
const _: () = { fn f(value: &Stage) { if let Stage::Merge { .. } = value { } } };
const _: () = { fn f<>() -> impl std::iter::Iterator<Item = Stage> { <Stage>::all() } };
const _: () = { fn f<>(p0: Stage) -> &'static str { <Stage>::name(p0) } };
const _: () = { fn is<This: std::clone::Clone + std::cmp::Eq + std::cmp::PartialEq + std::fmt::Debug + std::hash::Hash + std::marker::Copy + std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::RefUnwindSafe + std::panic::UnwindSafe>() {} fn f<>() { is::<Stage>() } };

const _: () = { use tangency::Stats as _; };
const _: () = { fn f<'this>(p0: &'this Stats, p1: Stage) -> std::option::Option<std::time::Duration> { <Stats>::time(p0, p1) } };
const _: () = { fn f<'this>(p0: &'this Stats) -> u64 { <Stats>::nodes_visited(p0) } };
const _: () = { fn f<'this>(p0: &'this Stats) -> u64 { <Stats>::pair_tests(p0) } };
const _: () = { fn f<'this>(p0: &'this Stats) -> u64 { <Stats>::borderline_pairs(p0) } };
const _: () = { fn f<'this>(p0: &'this Stats) -> u64 { <Stats>::features_rebuilt(p0) } };
const _: () = { fn f<'this>(p0: &'this Stats) -> u64 { <Stats>::features_refitted(p0) } };
const _: () = { fn f<'this>(p0: &'this Stats) -> u64 { <Stats>::dispatches(p0) } };
const _: () = { fn f<'this>(p0: &'this Stats) -> u64 { <Stats>::device_waits(p0) } };
const _: () = { fn f<'this>(p0: &'this Stats) -> u64 { <Stats>::bytes_read_back(p0) } };
const _: () = { fn f<'this>(p0: &'this Stats) -> u64 { <Stats>::buffers_allocated(p0) } };
const _: () = { fn f<'this>(p0: &'this Stats) -> u64 { <Stats>::pages(p0) } };
const _: () = { fn is<This: std::clone::Clone + std::default::Default + std::fmt::Debug + std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::RefUnwindSafe + std::panic::UnwindSafe>() {} fn f<>() { is::<Stats>() } };

const _: () = { use tangency::Strands as _; };
const _: () = { fn f<>(p0: Strands<'_>, p1: f32) -> Strands<'_> { <Strands<'_>>::radius(p0, p1) } };
const _: () = { fn f<>(p0: Strands<'_>, p1: Filter) -> Strands<'_> { <Strands<'_>>::filter(p0, p1) } };
const _: () = { fn f<'a>(p0: &'a [[f32; 3]], p1: &'a [[u32; 2]]) -> Strands<'a> { <Strands<'a>>::new(p0, p1) } };
const _: () = { fn is<'a, This: std::clone::Clone + std::fmt::Debug + std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::RefUnwindSafe + std::panic::UnwindSafe>() {} fn f<'a>() { is::<Strands<'a>>() } };
const _: () = { fn is<'a, This: std::convert::From<Strands<'a>>>() {} fn f<'a>() { is::<Body<'a>>() } };

const _: () = { use tangency::SweepQuery as _; };
const _: () = { fn f<>() -> SweepQuery { <SweepQuery>::new() } };
const _: () = { fn f<>(p0: SweepQuery, p1: f32) -> SweepQuery { <SweepQuery>::margin(p0, p1) } };
const _: () = { fn f<>(p0: SweepQuery, p1: f32) -> SweepQuery { <SweepQuery>::resting_fraction(p0, p1) } };
const _: () = { fn f<>(p0: SweepQuery, p1: u32) -> SweepQuery { <SweepQuery>::max_steps(p0, p1) } };
const _: () = { fn f<>(p0: SweepQuery, p1: f32) -> SweepQuery { <SweepQuery>::max_turn(p0, p1) } };
const _: () = { fn f<>(p0: SweepQuery, p1: bool) -> SweepQuery { <SweepQuery>::geometry(p0, p1) } };
const _: () = { fn f<>(p0: SweepQuery, p1: bool) -> SweepQuery { <SweepQuery>::ordered(p0, p1) } };
const _: () = { fn f<>(p0: SweepQuery, p1: u64) -> SweepQuery { <SweepQuery>::max_contacts(p0, p1) } };
const _: () = { fn is<This: std::clone::Clone + std::cmp::PartialEq + std::default::Default + std::fmt::Debug + std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::RefUnwindSafe + std::panic::UnwindSafe>() {} fn f<>() { is::<SweepQuery>() } };

const _: () = { use tangency::Tracker as _; };
const _: () = { fn f<>() -> Tracker { <Tracker>::new() } };
const _: () = { fn f<'this>(p0: &'this mut Tracker, p1: Contacts) -> Events { <Tracker>::update(p0, p1) } };
const _: () = { fn is<This: std::clone::Clone + std::default::Default + std::fmt::Debug + std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::RefUnwindSafe + std::panic::UnwindSafe>() {} fn f<>() { is::<Tracker>() } };

const _: () = { use tangency::UpdatePolicy as _; };
const _: () = { fn f(value: &UpdatePolicy) { if let UpdatePolicy::Auto { .. } = value { } } };
const _: () = { fn f(value: &UpdatePolicy) { if let UpdatePolicy::Rebuild { .. } = value { } } };
const _: () = { fn f(value: &UpdatePolicy) { if let UpdatePolicy::Refit { .. } = value { } } };
const _: () = { fn is<This: std::clone::Clone + std::cmp::Eq + std::cmp::PartialEq + std::default::Default + std::fmt::Debug + std::hash::Hash + std::marker::Copy + std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::RefUnwindSafe + std::panic::UnwindSafe>() {} fn f<>() { is::<UpdatePolicy>() } };

const _: () = { use tangency::generate as _; };

const _: () = { use tangency::generate::Generator as _; };
const _: () = { fn f<>(p0: generate::Preset, p1: usize) -> generate::Generator { <generate::Generator>::new(p0, p1) } };
const _: () = { fn f<>(p0: generate::Generator, p1: u64) -> generate::Generator { <generate::Generator>::seed(p0, p1) } };
const _: () = { fn f<'this>(p0: &'this generate::Generator, p1: u32) -> Result<BodyData> { <generate::Generator>::frame(p0, p1) } };
const _: () = { fn f<'this>(p0: &'this generate::Generator) -> std::option::Option<f32> { <generate::Generator>::edge_length(p0) } };
const _: () = { fn is<This: std::clone::Clone + std::fmt::Debug + std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::RefUnwindSafe + std::panic::UnwindSafe>() {} fn f<>() { is::<generate::Generator>() } };

const _: () = { use tangency::generate::Preset as _; };
const _: () = { fn f(value: &generate::Preset) { if let generate::Preset::Uniform { .. } = value { } } };
const _: () = { fn f(value: &generate::Preset) { if let generate::Preset::Mixed { .. } = value { } } };
const _: () = { fn f(value: &generate::Preset) { if let generate::Preset::Clustered { .. } = value { } } };
const _: () = { fn f(value: &generate::Preset) { if let generate::Preset::Fold { .. } = value { } } };
const _: () = { fn f<>() -> impl std::iter::Iterator<Item = generate::Preset> { <generate::Preset>::all() } };
const _: () = { fn f<>(p0: generate::Preset) -> &'static str { <generate::Preset>::name(p0) } };
const _: () = { fn is<This: std::clone::Clone + std::cmp::Eq + std::cmp::PartialEq + std::fmt::Debug + std::hash::Hash + std::marker::Copy + std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::RefUnwindSafe + std::panic::UnwindSafe>() {} fn f<>() { is::<generate::Preset>() } };

const _: () = { use tangency::glam as _; };

const _: () = { use tangency::io as _; };

const _: () = { use tangency::io::FileError as _; };
const _: () = { fn f<'this>(p0: &'this io::FileError) -> &'this std::path::Path { <io::FileError>::path(p0) } };
const _: () = { fn f<'this>(p0: &'this io::FileError) -> std::option::Option<usize> { <io::FileError>::line(p0) } };
const _: () = { fn f<'this>(p0: &'this io::FileError) -> bool { <io::FileError>::is_about_cell(p0) } };
const _: () = { fn f<'this>(p0: &'this io::FileError) -> bool { <io::FileError>::is_out_of_memory(p0) } };
const _: () = { fn is<This: std::error::Error + std::fmt::Debug + std::fmt::Display + std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::RefUnwindSafe + std::panic::UnwindSafe>() {} fn f<>() { is::<io::FileError>() } };

const _: () = { use tangency::io::FrameWriter as _; };
const _: () = { fn f<'this>(p0: &'this mut io::FrameWriter, p1: u32, p2: &Scene, p3: &Contacts) -> std::result::Result<(), io::FileError> { <io::FrameWriter>::write(p0, p1, p2, p3) } };
const _: () = { fn f<>(p0: io::FrameWriter) -> std::result::Result<(), io::FileError> { <io::FrameWriter>::finish(p0) } };
const _: () = { fn f<>(p0: io::FrameWriter) -> std::result::Result<std::path::PathBuf, io::FileError> { <io::FrameWriter>::keep_part(p0) } };
const _: () = { fn is<This: std::fmt::Debug + std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::RefUnwindSafe + std::panic::UnwindSafe>() {} fn f<>() { is::<io::FrameWriter>() } };

const _: () = { use tangency::io::Frames as _; };
const _: () = { fn f<'this>(p0: &'this mut io::Frames) -> std::result::Result<bool, io::FileError> { <io::Frames>::skip_frame(p0) } };
const _: () = { fn is<This: std::fmt::Debug + std::iter::Iterator + std::marker::Send + std::marker::Sync + std::marker::Unpin>() {} fn f<>() { is::<io::Frames>() } };

const _: () = { use tangency::io::OutputFile as _; };
const _: () = { fn f<>(p0: impl std::convert::AsRef<std::path::Path>) -> std::result::Result<io::OutputFile, io::FileError> { <io::OutputFile>::new(p0) } };
const _: () = { fn f<>(p0: impl std::convert::AsRef<std::path::Path>) -> std::result::Result<io::OutputFile, io::FileError> { <io::OutputFile>::for_contacts(p0) } };
const _: () = { fn f<>(p0: impl std::convert::AsRef<std::path::Path>) -> std::result::Result<io::OutputFile, io::FileError> { <io::OutputFile>::for_picture(p0) } };
const _: () = { fn f<>(p0: io::OutputFile, p1: [f64; 3]) -> io::OutputFile { <io::OutputFile>::origin(p0, p1) } };
const _: () = { fn f<>(p0: io::OutputFile, p1: &io::Picture<'_>) -> std::result::Result<(), io::FileError> { <io::OutputFile>::write_picture(p0, p1) } };
const _: () = { fn f<>(p0: io::OutputFile, p1: &Scene, p2: &Contacts) -> std::result::Result<(), io::FileError> { <io::OutputFile>::write_contacts(p0, p1, p2) } };
const _: () = { fn f<>(p0: io::OutputFile, p1: &Hits) -> std::result::Result<(), io::FileError> { <io::OutputFile>::write_hits(p0, p1) } };
const _: () = { fn f<>(p0: io::OutputFile) -> std::result::Result<io::FrameWriter, io::FileError> { <io::OutputFile>::frame_writer(p0) } };
const _: () = { fn f<>(p0: io::OutputFile, p1: &BodyData) -> std::result::Result<(), io::FileError> { <io::OutputFile>::write_body(p0, p1) } };
const _: () = { fn is<This: std::fmt::Debug + std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::RefUnwindSafe + std::panic::UnwindSafe>() {} fn f<>() { is::<io::OutputFile>() } };

const _: () = { use tangency::io::Picture as _; };
const _: () = { fn f<'a>(p0: &'a Scene) -> io::Picture<'a> { <io::Picture<'a>>::new(p0) } };
const _: () = { fn f<'a>(p0: io::Picture<'a>, p1: &Contacts) -> io::Picture<'a> { <io::Picture<'a>>::contacts(p0, p1) } };
const _: () = { fn f<'a>(p0: io::Picture<'a>, p1: impl std::iter::IntoIterator<Item = [f32; 3]>) -> io::Picture<'a> { <io::Picture<'a>>::points(p0, p1) } };
const _: () = { fn f<'a>(p0: io::Picture<'a>, p1: u32, p2: u32) -> io::Picture<'a> { <io::Picture<'a>>::size(p0, p1, p2) } };
const _: () = { fn f<'a>(p0: io::Picture<'a>, p1: [f32; 3], p2: [f32; 3]) -> io::Picture<'a> { <io::Picture<'a>>::view(p0, p1, p2) } };
const _: () = { fn is<'a, This: std::clone::Clone + std::fmt::Debug + std::marker::Send + std::marker::Sync + std::marker::Unpin>() {} fn f<'a>() { is::<io::Picture<'a>>() } };

const _: () = { use tangency::io::Reader as _; };
const _: () = { fn f<>() -> io::Reader { <io::Reader>::new() } };
const _: () = { fn f<>(p0: io::Reader, p1: [f64; 3]) -> io::Reader { <io::Reader>::origin(p0, p1) } };
const _: () = { fn f<>(p0: io::Reader, p1: bool) -> io::Reader { <io::Reader>::ignore_cell(p0, p1) } };
const _: () = { fn f<'this>(p0: &'this io::Reader, p1: impl std::convert::AsRef<std::path::Path>) -> std::result::Result<BodyData, io::FileError> { <io::Reader>::body(p0, p1) } };
const _: () = { fn f<'this>(p0: &'this io::Reader, p1: impl std::convert::AsRef<std::path::Path>) -> std::result::Result<io::Frames, io::FileError> { <io::Reader>::frames(p0, p1) } };
const _: () = { fn f<'this>(p0: &'this io::Reader, p1: impl std::convert::AsRef<std::path::Path>) -> std::result::Result<std::vec::Vec<Cast>, io::FileError> { <io::Reader>::rays(p0, p1) } };
const _: () = { fn is<This: std::clone::Clone + std::default::Default + std::fmt::Debug + std::marker::Copy + std::marker::Send + std::marker::Sync + std::marker::Unpin + std::panic::RefUnwindSafe + std::panic::UnwindSafe>() {} fn f<>() { is::<io::Reader>() } };

const _: () = { use tangency::io::far_origin as _; };
const _: () = { fn f<'a>(p0: impl std::iter::IntoIterator<Item = &'a BodyData>) -> std::option::Option<[f64; 3]> { io::far_origin(p0) } };

const _: () = { use tangency::io::has_known_format as _; };
const _: () = { fn f<>(p0: impl std::convert::AsRef<std::path::Path>) -> bool { io::has_known_format(p0) } };

const _: () = { use tangency::io::read_body as _; };
const _: () = { fn f<>(p0: impl std::convert::AsRef<std::path::Path>) -> std::result::Result<BodyData, io::FileError> { io::read_body(p0) } };

const _: () = { use tangency::wgpu as _; };
