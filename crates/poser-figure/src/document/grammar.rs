//! The shape that Poser writes: which statements have blocks, and in which blocks they stand.

use poser_syntax::{BlockKind, Grammar, Placement};

use super::ActorKind;
use super::vocabulary::{self, Block, Use, lower_case};

pub(crate) struct PoserGrammar;

/// In the order of their [`BlockKind`]s.
const BLOCKS: [Block; 17] = [
    Block::Top,
    Block::Actor,
    Block::Channels,
    Block::Channel,
    Block::Keys,
    Block::Deltas,
    Block::Groups,
    Block::Group,
    Block::Geometry,
    Block::Figure,
    Block::Chain,
    Block::Material,
    Block::ShaderTree,
    Block::Node,
    Block::NodeInput,
    Block::Version,
    Block::Other,
];

impl Block {
    fn kind(self) -> BlockKind {
        BlockKind(BLOCKS.iter().take_while(|&&block| block != self).count() as u8)
    }

    /// The block that a statement within this one always has. `keyword` may be in any letter case.
    pub fn inner(self, keyword: impl AsRef<[u8]>) -> Option<Self> {
        let keyword = keyword.as_ref();
        let is_it = |(own, _): &&(&str, Self)| keyword.eq_ignore_ascii_case(own.as_bytes());
        let is_known = |keyword: &str| vocabulary::look_up(self, keyword).is_some();
        let is_actor = |keyword: &str| is_known(keyword) && ActorKind::of(keyword).is_some();
        match (self.named_blocks().iter().find(is_it), self) {
            (Some(&(_, inner)), _) => Some(inner),
            (None, Self::Top) => is_actor(lower_case(keyword, &mut [0; 32])).then_some(Self::Actor),
            (None, Self::Channels) => {
                is_known(lower_case(keyword, &mut [0; 32])).then_some(Self::Channel)
            }
            (None, _) => None,
        }
    }

    /// Its inner blocks by their keywords, but for actors and channels, which have many.
    fn named_blocks(self) -> &'static [(&'static str, Self)] {
        match self {
            Self::Top => &[
                ("version", Self::Version),
                ("figure", Self::Figure),
                ("mtlCollection", Self::Figure),
                ("doc", Self::Other),
                ("movieInfo", Self::Other),
            ],
            Self::Actor => &[
                ("channels", Self::Channels),
                ("geomCustom", Self::Geometry),
                ("material", Self::Material),
                ("alternateGeom", Self::Other),
                ("weightMap", Self::Other),
            ],
            Self::Channels => &[("groups", Self::Groups), ("weightMap", Self::Other)],
            Self::Channel => {
                &[("keys", Self::Keys), ("deltas", Self::Deltas), ("zones", Self::Other)]
            }
            Self::Groups | Self::Group => &[("groupNode", Self::Group)],
            Self::Figure => &[("material", Self::Material), ("inkyChain", Self::Chain)],
            Self::Material => &[("shaderTree", Self::ShaderTree)],
            Self::ShaderTree => &[("node", Self::Node)],
            Self::Node => &[("nodeInput", Self::NodeInput)],
            Self::Other => &[("channels", Self::Channels)],
            _ => &[],
        }
    }

    /// Whether a keyword, given in lower case, belongs in other blocks only.
    pub fn is_foreign(self, keyword: &str) -> bool {
        PoserGrammar.placement(self.kind(), keyword) == Placement::Misplaced
    }

    /// The blocks that hold a statement of this keyword with a block of its own.
    pub fn holding(keyword: &str) -> impl Iterator<Item = Self> {
        BLOCKS
            .into_iter()
            .filter(move |&block| block != Self::Other && block.inner(keyword).is_some())
    }

    /// For a message.
    pub fn describe(self) -> &'static str {
        match self {
            Self::Top => "the file's outer block",
            Self::Actor => "an actor or a prop",
            Self::Channels => "an actor's `channels`",
            Self::Channel => "a channel",
            Self::Groups | Self::Group => "`groups`",
            Self::Figure => "`figure`",
            Self::Material => "a material",
            Self::ShaderTree => "`shaderTree`",
            Self::Node => "a shader's `node`",
            _ => "another block",
        }
    }
}

impl Grammar for PoserGrammar {
    fn kinds(&self) -> u8 {
        BLOCKS.len() as u8
    }

    fn placement(&self, parent: BlockKind, keyword: &str) -> Placement {
        let parent = BLOCKS[usize::from(parent.0)];
        let anything = Placement::Either(Block::Other.kind());
        if let Some(inner) = parent.inner(keyword) {
            return Placement::Block(inner.kind());
        }
        match vocabulary::look_up(parent, keyword) {
            _ if keyword.is_empty() || keyword == "readscript" => Placement::Line,
            Some(Use::Applied) => Placement::Line,
            // We do not know every form that these take.
            Some(_) => anything,
            None if parent == Block::Other => {
                let is_ours = Block::holding(keyword)
                    .any(|home| matches!(home.inner(keyword), Some(Block::Actor | Block::Channel)));
                if is_ours { Placement::Misplaced } else { anything }
            }
            None if vocabulary::is_keyword(keyword) => Placement::Misplaced,
            None if parent == Block::Channels => Placement::Either(Block::Channel.kind()),
            None if parent == Block::Top && ActorKind::of(keyword).is_some() => {
                Placement::Either(Block::Actor.kind())
            }
            None => anything,
        }
    }

    fn name_lines(&self, keyword: &str) -> u8 {
        match keyword {
            "addchild" | "weld" => 1,
            "linkparms" => 3,
            _ if keyword.starts_with("valueop") && !keyword.contains("python") => 3,
            _ => 0,
        }
    }
}
