use super::*;

on_both_stores!(
    a_repeat_keeps_the_first_body,
    any_bytes_and_any_id_come_back_as_they_went_in,
    pruning_removes_only_what_was_delivered_long_ago,
    retrying_the_failed_covers_more_than_a_page,
);

fn a_repeat_keeps_the_first_body(place: &Place) {
    let mut inbox = place.open();
    let batch =
        [event(SOURCE, "b", b"1"), event(SOURCE, "a", b"2"), event(SOURCE, "b", b"3"), event("mail", "b", b"4")];
    let saved = inbox.save(&batch);
    assert_eq!(saved, [Saved::New, Saved::New, Saved::Repeat, Saved::New]);
    assert_eq!(inbox.receive("b"), Saved::Repeat);
    let kept = inbox.get("b");
    assert_eq!(inspect::payload(&mut inbox.database, &kept).unwrap().1, b"1");
}

fn any_bytes_and_any_id_come_back_as_they_went_in(place: &Place) {
    let mut inbox = place.open();
    let every_byte: Vec<u8> = (0..=255).collect();
    for (id, body) in
        [("'); DROP TABLE hookseal_events; -- $1 \\", &*every_byte), (&"x".repeat(1024), b""), ("007", b"1")]
    {
        let mut event = event(SOURCE, id, body);
        event.headers.push("content-type", b"a:b \xff");
        inbox.save(&[event]);
        let work = inbox.lease_from(SOURCE, 1).pop().unwrap();
        assert_eq!((&*work.lease.id, content(&work).1), (id, body));
        assert_eq!(content(&work).0.iter().collect::<Vec<_>>(), [(&b"content-type"[..], &b"a:b \xff"[..])]);
    }
}

fn pruning_removes_only_what_was_delivered_long_ago(place: &Place) {
    let mut inbox = Inbox { schedule: "none".parse().unwrap(), ..place.open() };
    for (id, status) in [("old", 204), ("wanted again", 204), ("failed", 500)] {
        inbox.receive(id);
        inbox.answer(status);
    }
    inbox.receive("delivered late");
    inbox.now += HOUR;
    inbox.answer(204);
    inbox.now = START;
    inbox.receive("pending");
    inbox.retry("wanted again");

    assert_eq!(retention::prune(&mut inbox.database, "mail", START + HOUR).unwrap(), 0);
    assert_eq!(retention::prune(&mut inbox.database, SOURCE, START).unwrap(), 0);
    assert_eq!(retention::prune(&mut inbox.database, SOURCE, START + HOUR).unwrap(), 1);
    assert_eq!(inbox.ids(None), ["pending", "delivered late", "failed", "wanted again"]);
    for table in ["payloads", "attempts"] {
        assert_eq!(inbox.count(&format!("hookseal_{table} WHERE event = 1")), 0);
    }
    assert_eq!((inbox.receive("old"), inbox.receive("failed")), (Saved::New, Saved::Repeat));
}

fn retrying_the_failed_covers_more_than_a_page(place: &Place) {
    let mut inbox = place.open();
    let count = 1001;
    let mut events: Vec<_> = (0..count).map(|number| event(SOURCE, &number.to_string(), b"")).collect();
    events.push(event("mail", "other", b""));
    inbox.save(&events);
    place.script("UPDATE hookseal_events SET state = 'failed', due_at = NULL");
    let failed = Filter { source: Some(SOURCE.into()), state: Some(State::Failed), ..Filter::default() };
    assert_eq!(inbox.apply(Action::Retry, Target::All(failed)).count, count);
    assert_eq!(inbox.lease_from(SOURCE, 2 * count).len(), count);
    assert!(inbox.lease_from("mail", 1).is_empty());
}

#[test]
fn sqlite_flushes_each_event_though_it_does_not_flush_leases() {
    let place = Place::sqlite();
    let mut inbox = place.open();
    for id in ["a", "b", "c"] {
        inbox.receive(id);
        assert_eq!(inbox.count("pragma_synchronous WHERE synchronous = 2"), 1);
        inbox.answer(204);
        assert_eq!(inbox.count("pragma_synchronous WHERE synchronous = 1"), 1);
    }
}
