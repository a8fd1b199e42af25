//! `halfmove store`

use halfmove::analysis::inventory::{CleanOptions, Inventory, Status};
use halfmove::chess::material::Material;
use halfmove::engine::plan::MAX_SOLVED_MEN;
use halfmove::error::{Error, Result};

use super::invalid;
use super::progress::note;
use super::run::{Results, Run};
use crate::report::store;
use crate::report::store::Action;

/// Solve endgames ahead of time, and look after those that are kept
#[derive(clap::Args)]
#[command(after_help = "Examples:
  halfmove store build --pieces 5
  halfmove store plan KRPvKP --limit 75
  halfmove store list")]
pub(super) struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Solve these endgames and all that they lead to, unless they are stored
    #[command(after_help = "Examples:
  halfmove store build KRPvKR KNNvKP
  halfmove store build --pieces 5 --limit 50,75")]
    Build(Endgames),
    /// Say what `build` would solve, and estimate its time, memory and disk
    #[command(after_help = "Examples:
  halfmove store plan --pieces 5 --format csv")]
    Plan(Endgames),
    /// Check every file of the store, and say which limits it serves; exit 1 if one is damaged
    #[command(after_help = "Examples:
  halfmove store list --store /data/solved")]
    List,
    /// Remove solved endgames. Files that are in use, of a newer format or not ours stay
    #[command(after_help = "Examples:
  halfmove store clean
  halfmove store clean KNNvKP
  halfmove store clean --limit 75 --dry-run")]
    Clean {
        /// Only these; with --limit, only what serves that limit and no other [default: all]
        #[arg(value_name = "ENDGAME")]
        endgames: Vec<Material>,
        /// Say what would be removed, and remove nothing
        #[arg(long)]
        dry_run: bool,
    },
}

#[derive(clap::Args)]
struct Endgames {
    /// Such as KRPvKR
    #[arg(value_name = "ENDGAME", required_unless_present = "pieces")]
    endgames: Vec<Material>,
    /// Every endgame of up to N men
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(3..=MAX_SOLVED_MEN as i64))]
    pieces: Option<u8>,
}

impl Endgames {
    fn all(&self) -> Vec<Material> {
        let mut all = self.endgames.clone();
        if let Some(men) = self.pieces {
            all.extend(Material::all(men.into()));
        }
        all
    }
}

impl Args {
    pub fn run(self, run: &mut Run) -> Result<()> {
        let store = run.store();
        let Some(folder) = store.folder() else {
            invalid!("this command needs a store; name its folder with --store")
        };
        let mut out = run.output(Results::of("store", &["store"]), &[])?;
        let (inventory, action) = match self.command {
            Command::Build(wanted) => (Inventory::build(&run.sources()?, &wanted.all())?, Action::Built),
            Command::Plan(wanted) => {
                let plan = Inventory::plan(&run.sources()?, &wanted.all())?;
                for obstacle in plan.obstacles {
                    match obstacle {
                        // A plan is often made for another disk.
                        Error::Disk { .. } => note(format_args!("warning: {obstacle}")),
                        _ => run.fault(obstacle),
                    }
                }
                (plan.inventory, Action::Planned(plan.estimate))
            }
            Command::List => (Inventory::list(&store)?, Action::Listed),
            Command::Clean { endgames, dry_run } => {
                let mut options = CleanOptions::default();
                options.endgames = endgames;
                options.dry_run = dry_run;
                if !run.common.limit.is_empty() {
                    options.limits = run.common.limits();
                }
                let action = if dry_run { Action::WouldClean } else { Action::Cleaned };
                (Inventory::clean(&store, &options)?, action)
            }
        };
        for entry in inventory
            .with(Status::Damaged)
            .chain(inventory.with(Status::Unreadable))
        {
            run.failed_check(format_args!("the stored {} is {}", entry.material, entry.status));
        }
        store::write(&mut out, &inventory, action, folder)?;
        run.finish(out)
    }
}
