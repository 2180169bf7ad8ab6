//! Proof that each type is interchangeable with the official provider's.
//!
//! A type costs a configuration in `groups/`; [`group`] describes the format. Each group gets:
//!
//! - `lifecycle`, with our provider alone, in the first suite;
//! - `official`, in the second: state both ways, `moved`, the same effect on AWS, and no more permissions.
//!   The groups after `@ours_alone` have types that the official provider lacks, and go without.

mod coverage;
pub mod effect;
pub mod findings;
pub mod group;
mod handover;
mod imports;
pub mod lifecycle;
mod ministack;
mod permissions;
mod schema;
mod upgrades;

macro_rules! groups {
    ($($name:ident,)* @ours_alone $($own:ident,)*) => {
        pub const GROUPS: &[&str] = &[$(stringify!($name),)* $(stringify!($own),)*];
        $(mod $own {
            #[test]
            fn lifecycle() {
                super::lifecycle::check(&super::group::Group::load(stringify!($own)));
            }
        })*
        $(mod $name {
            use super::group::Group;

            #[test]
            fn lifecycle() {
                super::lifecycle::check(&Group::load(stringify!($name)));
            }

            #[test]
            #[ignore = "needs the official provider"]
            fn official() {
                super::handover::check(&Group::load(stringify!($name)));
            }
        })*
    };
}

groups! {
    associations,
    buckets,
    cloudfront_parts,
    distribution,
    function,
    lambda,
    names,
    surroundings,
    @ours_alone
    content,
}

#[test]
fn every_group_is_listed() {
    let files = std::fs::read_dir(group::folder()).unwrap();
    for path in files.map(|file| file.unwrap().path()) {
        let name = path.file_stem().unwrap().to_str().unwrap();
        assert!(GROUPS.contains(&name), "add {name} to `groups!`");
    }
}
