use citewell_store::*;

use crate::place::Place;
use crate::{Court, indexed};

impl Court {
    /// Starts a job for one file. Its turn is later than that of any job before it.
    async fn upload(&self, path: &str) -> (Lease, DocumentId) {
        let mut file = self.stored(path.rsplit('/').next().unwrap()).await;
        file.upload = Some(Uploaded { path: path.into(), digest: String::new(), replaces: true });
        let id = file.id.clone();
        let lease = self.start(JobKind::Upload, vec![file]).await;
        self.place.run_sql("UPDATE documents SET created_at = created_at - 1000").await;
        (lease, id)
    }

    async fn publish_upload(&self, (lease, id): &(Lease, DocumentId)) -> DocumentId {
        self.store.publish(lease, id, &indexed("Filing costs $435.")).await.unwrap();
        id.clone()
    }

    async fn ids(&self) -> Vec<DocumentId> {
        self.documents().await.into_iter().map(|document| document.id).collect()
    }
}

#[tokio::test]
async fn the_last_upload_wins_in_whatever_order_they_become_ready() {
    for order in [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]] {
        let court = Court::new().await;
        let uploads = [court.upload("fees.txt").await, court.upload("fees.txt").await, court.upload("fees.txt").await];
        for turn in order {
            court.publish_upload(&uploads[turn]).await;
            assert_eq!(court.store.totals().await.unwrap().chunks, 1, "{order:?}");
        }
        assert_eq!(court.ids().await, [uploads[2].1.clone()], "{order:?}");
    }
}

#[tokio::test]
async fn an_upload_whose_folder_was_not_recorded_yields_to_its_name_in_any_folder() {
    let court = Court::new().await;
    court.publish_upload(&court.upload("civil/fees.txt").await).await;
    court.place.run_sql("UPDATE documents SET upload_path = NULL").await;
    let civil = court.publish_upload(&court.upload("civil/fees.txt").await).await;
    let family = court.publish_upload(&court.upload("family/fees.txt").await).await;
    assert_eq!(court.ids().await, [family, civil]);
}

#[tokio::test]
async fn a_replaced_file_outlasts_sweeps_and_a_restore_for_thirty_days() {
    let court = Court::new().await;
    let old = court.publish_upload(&court.upload("fees.txt").await).await;
    court.publish_upload(&court.upload("fees.txt").await).await;
    let backup = court.place.folder.path().join("backup");
    court.store.back_up(&std::fs::File::create(&backup).unwrap(), &backup).await.unwrap();
    let place = Place::new().await;
    let store = Store::open(&place.location).await.unwrap();
    store.restore(&backup).await.unwrap();
    assert!(store.claim_outdated().await.unwrap().is_none());

    for (days, is_kept) in [(29, true), (31, false)] {
        store.sweep_orphans(Timestamp::now() + DAY * days).await.unwrap();
        store.prune(Timestamp::now() + DAY * days).await.unwrap();
        assert_eq!(store.replaced_file(&court.access, &old).await.unwrap().is_some(), is_kept);
        assert_eq!(store.copies().get(&old).await.is_ok(), is_kept);
    }
}

#[tokio::test]
async fn an_outdated_document_goes_to_one_process_and_keeps_its_chunks_if_they_read_the_same() {
    let court = Court::new().await;
    court.publish_upload(&court.upload("fees.txt").await).await;
    court.place.run_sql("UPDATE documents SET reread_at = 0").await;
    let document = court.store.claim_outdated().await.unwrap().unwrap();
    assert!(court.neighbour().await.claim_outdated().await.unwrap().is_none());

    let version = async || court.store.all_namespaces().await.unwrap()[0].version;
    let before = version().await;
    let same = indexed("Filing costs $435.");
    assert!(matches!(court.store.replace_chunks(&document, &same, "other").await, Err(Error::OtherEmbedder(_))));
    court.store.replace_chunks(&document, &same, "model").await.unwrap();
    assert_eq!(version().await, before);
    assert!(court.store.outdated("county", &["site".into()]).await.unwrap().is_empty());
}
