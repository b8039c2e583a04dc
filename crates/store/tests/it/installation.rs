use citewell_store::*;

use crate::place::Place;
use crate::{Court, indexed};

async fn with_one_document() -> (Court, DocumentId) {
    let court = Court::new().await;
    let file = court.stored("fees.txt").await;
    let lease = court.start(JobKind::Upload, vec![file.clone()]).await;
    court.store.publish(&lease, &file.id, &indexed("Filing costs $435.")).await.unwrap();
    court.store.finish(&lease, None).await.unwrap();
    (court, file.id)
}

#[tokio::test]
async fn nodes_that_start_together_agree_on_one_installation() {
    let place = Place::new().await;
    let start = async || {
        let store = Store::open(&place.location).await.unwrap();
        store.check_copies().await.map(|()| store)
    };
    let (first, second, _) = tokio::try_join!(start(), start(), start()).unwrap();
    let id = DocumentId::generate();
    first.copies().put(&id, "copy".into()).await.unwrap();
    assert_eq!(second.copies().get(&id).await.unwrap(), "copy");
}

#[tokio::test]
async fn a_node_that_sees_other_copies_is_refused() {
    let court = Court::new().await;
    court.store.check_copies().await.unwrap();
    let blob_url = Some(format!("file://{}/other", court.place.folder.path().display()));
    let stranger = Store::open(&Location { blob_url, ..court.place.location.clone() }).await.unwrap();
    assert!(matches!(stranger.check_copies().await, Err(Error::ForeignCopies(_))));
}

#[tokio::test]
async fn a_newer_format_is_refused_by_name() {
    let court = Court::new().await;
    court.place.run_sql("UPDATE meta SET value = '99' WHERE name = 'format'").await;
    assert!(Store::open(&court.place.location).await.err().unwrap().to_string().contains("format 99"));
}

#[tokio::test]
async fn a_backup_restores_into_either_database_whole_or_not_at_all() {
    let (court, id) = with_one_document().await;
    let (_, secret) = court.store.create_key(&court.access, &NewKey::default()).await.unwrap();
    let [path, cut] = ["whole", "cut"].map(|name| court.place.folder.path().join(name));
    assert_eq!(court.store.back_up(&std::fs::File::create(&path).unwrap(), &path).await.unwrap(), []);
    let bytes = std::fs::read(&path).unwrap();
    std::fs::write(&cut, &bytes[..bytes.len() - 2048]).unwrap();

    for place in [Place::sqlite(), Place::new().await] {
        let store = Store::open(&place.location).await.unwrap();
        assert!(matches!(store.restore(&cut).await, Err(Error::BadBackup(_))));
        store.restore(&path).await.unwrap();
        assert!(matches!(store.restore(&path).await, Err(Error::NotEmpty)));
        assert!(store.key(&secret).await.unwrap().is_some());
        assert_eq!(store.copies().get(&id).await.unwrap(), "fees.txt");
        let namespace = store.namespace(&court.access, "site").await.unwrap().unwrap();
        let chunk = store.feed(&namespace.id).await.unwrap().chunks_from(0).await.unwrap().remove(0);
        assert_eq!((chunk.text.as_str(), chunk.digest, chunk.vector), ("Filing costs $435.", -7, vec![0, 1, 255]));
        assert_ne!(namespace.index_id, court.store.all_namespaces().await.unwrap()[0].index_id);
    }
}

#[tokio::test]
async fn upkeep_takes_only_old_orphans_and_old_rows() {
    let (court, id) = with_one_document().await;
    let (orphan, now) = (court.stored("orphan").await.id, Timestamp::now());
    court.store.check_copies().await.unwrap();
    for (moment, survives) in [(now, true), (now + DAY * 100, false)] {
        court.store.sweep_orphans(moment).await.unwrap();
        court.store.prune(moment).await.unwrap();
        assert_eq!(court.store.copies().get(&orphan).await.is_ok(), survives);
        assert_eq!(
            court.store.jobs(&court.access, &[JobKind::Upload], &Paging::ALL).await.unwrap().items.len(),
            usize::from(survives)
        );
        assert!(court.store.copies().get(&id).await.is_ok() && court.documents().await.len() == 1);
    }
    court.store.check_copies().await.unwrap();
}

#[tokio::test]
async fn vectors_of_two_models_never_share_a_namespace() {
    let (court, _) = with_one_document().await;
    let file = court.stored("more.txt").await;
    let lease = court.start(JobKind::Upload, vec![file.clone()]).await;
    let other = Indexed { embedder: "other".into(), ..indexed("text") };
    assert!(matches!(court.store.publish(&lease, &file.id, &other).await, Err(Error::OtherEmbedder(_))));
}
