use super::*;

on_both_stores!(
    a_repeat_keeps_the_first_body,
    any_bytes_and_any_id_come_back_as_they_went_in,
    each_event_of_a_batch_of_any_size_keeps_its_own_body_and_place,
    pruning_removes_only_what_was_delivered_long_ago,
    a_body_stays_until_its_last_delivery_is_pruned,
    retrying_the_failed_covers_more_than_a_page,
);

fn a_repeat_keeps_the_first_body(place: &Place) {
    let mut inbox = place.open();
    let batch =
        [event(SOURCE, "b", b"1"), event(SOURCE, "a", b"2"), event(SOURCE, "b", b"3"), event("mail", "b", b"4")];
    let saved = inbox.save(&batch);
    assert_eq!(saved, [Saved::New, Saved::New, Saved::Variant, Saved::New]);
    assert_eq!(inbox.take(arrival("b", b"1")), Saved::Repeat);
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

fn each_event_of_a_batch_of_any_size_keeps_its_own_body_and_place(place: &Place) {
    let mut inbox = place.open();
    for size in [1, 3, 4, 5, 16, 23, 37] {
        let sent: Vec<_> = (0..size).map(|number| (format!("0{size}{number:02}"), vec![0xff; number])).collect();
        let saved = inbox.save(&Vec::from_iter(sent.iter().map(|(id, body)| event(SOURCE, id, body))));
        assert_eq!(saved, vec![Saved::New; size]);
        let work = inbox.lease_from(SOURCE, 100);
        assert_eq!(Vec::from_iter(work.iter().map(|it| (it.lease.id.clone(), content(it).1.to_vec()))), sent);
    }
}

fn pruning_removes_only_what_was_delivered_long_ago(place: &Place) {
    let mut inbox = Inbox { schedule: "none".parse().unwrap(), ..place.open() };
    for (id, status) in [("old", 204), ("wanted again", 204), ("failed", 500)] {
        inbox.receive(id);
        inbox.answer(status);
    }
    inbox.receive("delivered late");
    inbox.wait(HOUR);
    inbox.answer(204);
    inbox.receive("pending");
    inbox.retry("wanted again");

    assert_eq!(inbox.prune("mail", START + HOUR), 0);
    assert_eq!(inbox.prune(SOURCE, START), 0);
    assert_eq!(inbox.prune(SOURCE, START + HOUR), 1);
    assert_eq!(inbox.ids(None), ["pending", "delivered late", "failed", "wanted again"]);
    for rows in ["hookseal_payloads WHERE event = 1", "hookseal_attempts WHERE delivery = 1"] {
        assert_eq!(inbox.count(rows), 0);
    }
    assert_eq!((inbox.forget(START), inbox.receive("old")), (0, Saved::Repeat));
    assert_eq!(inbox.forget(inbox.now() + HOUR), 1);
    assert_eq!((inbox.receive("old"), inbox.receive("failed")), (Saved::New, Saved::Repeat));
}

fn a_body_stays_until_its_last_delivery_is_pruned(place: &Place) {
    let mut inbox = place.open();
    let late = Address::new(SOURCE, "late");
    let mut both = courses(SOURCE, None);
    both.push(Course { destination: late.clone(), ..both[0].clone() });
    inbox.take(Arrival { courses: both, ..arrival("a", b"body") });
    assert_eq!(inbox.take(Arrival { courses: Vec::new(), ..arrival("unwanted", b"") }), Saved::Skipped);
    inbox.answer(204);
    let mut overdue = retention::overdue(&mut inbox.database, START + 1).unwrap();
    assert_eq!(overdue, [Address::nowhere(SOURCE), default_of(SOURCE)]);
    overdue.push(late.clone());
    let prune = |inbox: &mut Inbox| {
        overdue.iter().map(|it| retention::prune(&mut inbox.database, it, START + 1).unwrap()).sum::<usize>()
    };
    assert_eq!((prune(&mut inbox), inbox.forget(START + 1)), (2, 1));

    let work = inbox.lease_for(late, 1).remove(0);
    assert_eq!(content(&work).1, b"body");
    inbox.report(&work.lease, 204);
    assert_eq!((prune(&mut inbox), inbox.count("hookseal_payloads"), inbox.count("hookseal_events")), (1, 0, 1));
}

fn retrying_the_failed_covers_more_than_a_page(place: &Place) {
    let mut inbox = place.open();
    let count = 1001;
    let mut events: Vec<_> = (0..count).map(|number| event(SOURCE, &number.to_string(), b"")).collect();
    events.push(event("mail", "other", b""));
    inbox.save(&events);
    place.script("UPDATE hookseal_deliveries SET state = 'failed', due_at = NULL");
    let failed = Filter { source: Some(SOURCE.into()), state: Some(State::Failed), ..Filter::default() };
    assert_eq!(inbox.apply(Action::Retry, Target::All(failed)).deliveries, count);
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
