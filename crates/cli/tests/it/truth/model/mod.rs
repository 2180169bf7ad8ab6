//! Three workspaces share an account, and take random steps. Whatever one does, no object that another's
//! state manages is deleted or changed, and no viewer of another sees a change.
//!
//! `AWSEDGE_SEED` is the first seed, and `AWSEDGE_SAMPLE` how many are played.

mod account;
mod draw;
mod wish;

use awsedge_rig::{Provider, check_each};
use fastrand::Rng;

use super::setting;
use account::Account;
use draw::{Move, Step};

/// Each seed plays these in an order of its own, after an apply in each workspace.
const DECK: [Move; 13] = [
    Move::Apply,
    Move::Apply,
    Move::Apply,
    Move::Target,
    Move::Kill,
    Move::Kill,
    Move::Destroy,
    Move::Restore,
    Move::Import,
    Move::Import,
    Move::Sweep,
    Move::Drain,
    Move::Drain,
];

#[test]
fn no_workspace_touches_what_another_manages() {
    play_seeds(Provider::Ours, 1);
}

#[test]
#[ignore = "needs the official provider"]
fn nor_what_the_official_provider_manages() {
    play_seeds(Provider::Official, 1);
}

fn play_seeds(third: Provider, usual_sample: u64) {
    let first = setting("AWSEDGE_SEED", 0);
    let seeds = Vec::from_iter(first..first + setting("AWSEDGE_SAMPLE", usual_sample));
    check_each(&seeds, |seed| play(*seed, third));
}

fn play(seed: u64, third: Provider) {
    let mut rng = Rng::with_seed(seed);
    let mut account = Account::new(seed, third);
    let take = |account: &mut Account, step: Step| {
        eprintln!("seed {seed}: {step:?}");
        account.take(&step);
    };
    for workspace in 0..3 {
        let wish = account.draw_wish(workspace, &mut rng);
        take(&mut account, Step::Apply(workspace, wish));
    }
    let mut deck = DECK.to_vec();
    rng.shuffle(&mut deck);
    while !deck.is_empty() {
        // A move that cannot be made yet waits. If none can, a destroy leaves something to import or restore.
        let mut moves = deck.iter().enumerate();
        let step = match moves.find_map(|(at, it)| Some((at, account.draw(*it, &mut rng)?))) {
            Some((at, step)) => {
                deck.remove(at);
                step
            }
            None => (account.draw(Move::Destroy, &mut rng))
                .or_else(|| account.draw(Move::Apply, &mut rng))
                .unwrap(),
        };
        take(&mut account, step);
    }
    account.close();
}
