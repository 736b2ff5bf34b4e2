//! Which pairs a body takes part in.

use crate::job::ccd::{AS_DISCRETE, AS_SPECULATIVE, AS_SWEPT, IS_FIXED};

/// How a [sweep](crate::Scene::sweep) follows a moving body's pairs.
///
/// Against a fixed body the moving one's choice holds. Between two moving bodies the stronger does: swept,
/// then speculative, then discrete.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[doc(alias("ccd", "bullet"))]
pub enum Detection {
    /// Only as they are at the start. A fast body may pass through others.
    Discrete,
    /// Swept against fixed bodies, and discrete against moving ones.
    SweptAgainstFixed,
    /// Swept against all bodies.
    #[default]
    Swept,
    /// A pair that its motion could close is reported as it is at the start, for the solver to hold back.
    Speculative,
}

/// What a body may touch. The default lets it touch everything, itself included.
///
/// ```
/// use tangency::Filter;
///
/// const CLOTH: u32 = 1 << 0;
/// const PROPS: u32 = 1 << 1;
/// let cloth = Filter::new().layer(CLOTH).rings(2);
/// let table = Filter::new().layer(PROPS).mask(CLOTH).fixed(true);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[must_use]
#[doc(alias("collision_groups", "collision_layers"))]
pub struct Filter {
    pub(crate) layer: u32,
    pub(crate) mask: u32,
    pub(crate) self_collision: bool,
    pub(crate) fixed: bool,
    pub(crate) solid: bool,
    pub(crate) rings: u32,
    pub(crate) world: u32,
    pub(crate) detection: Detection,
}

impl Filter {
    /// A moving body in layer 1 of world 0, which meets every layer and itself.
    pub const fn new() -> Self {
        Self {
            layer: 1,
            mask: u32::MAX,
            self_collision: true,
            fixed: false,
            solid: false,
            rings: 0,
            world: 0,
            detection: Detection::Swept,
        }
    }

    /// The bits of the layers that the body is in. Two features meet only if each one's layer shares a
    /// bit with the other's mask, within a body too.
    pub const fn layer(self, layer: u32) -> Self {
        Self { layer, ..self }
    }

    /// The bits of the layers that the body meets.
    pub const fn mask(self, mask: u32) -> Self {
        Self { mask, ..self }
    }

    /// Whether the body's features meet each other.
    pub const fn self_collision(self, self_collision: bool) -> Self {
        Self { self_collision, ..self }
    }

    /// Whether the body is fixed. A fixed body meets neither itself nor another, and lies in BVHs that moving
    /// bodies leave alone. It can still be given new positions.
    pub const fn fixed(self, fixed: bool) -> Self {
        Self { fixed, ..self }
    }

    /// Whether a mesh has an inside. It means nothing for other bodies.
    ///
    /// Another body's vertex that is inside, at any depth, then has one contact with it, which leads out.
    /// [`crossings`](crate::Scene::crossings) reports the bodies that lie inside it, and
    /// [`signed_distances`](crate::Scene::signed_distances) are negative there. It may face either way, and have holes.
    #[doc(alias("closed", "watertight", "inside", "volume"))]
    pub const fn solid(self, solid: bool) -> Self {
        Self { solid, ..self }
    }

    /// Leaves out two of the body's features if a path of at most this many edges joins them. With 0,
    /// only those that share a vertex are left out.
    pub const fn rings(self, rings: u32) -> Self {
        Self { rings, ..self }
    }

    /// The body's world, which may be any number. Bodies in different worlds never meet, and cost each
    /// other no work even in the same place.
    pub const fn world(self, world: u32) -> Self {
        Self { world, ..self }
    }

    /// How sweeps follow the body. It means nothing for a fixed one.
    pub const fn detection(self, detection: Detection) -> Self {
        Self { detection, ..self }
    }

    /// What [`pair_mode`](crate::job::ccd::pair_mode) takes.
    pub(crate) fn code(self) -> u32 {
        let (of_moving, of_fixed) = match self.detection {
            _ if self.fixed => return IS_FIXED | AS_DISCRETE << 2 | AS_DISCRETE,
            Detection::Discrete => (AS_DISCRETE, AS_DISCRETE),
            Detection::SweptAgainstFixed => (AS_DISCRETE, AS_SWEPT),
            Detection::Swept => (AS_SWEPT, AS_SWEPT),
            Detection::Speculative => (AS_SPECULATIVE, AS_SPECULATIVE),
        };
        of_fixed << 2 | of_moving
    }
}

impl Default for Filter {
    fn default() -> Self {
        Self::new()
    }
}
