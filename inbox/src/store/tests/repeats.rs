use super::*;

on_both_stores!(
    another_body_under_an_unsigned_id_is_another_event,
    a_redelivery_earns_only_a_failed_event_one_more_attempt,
    a_few_other_bodies_under_a_known_key_are_kept_and_not_sent,
    an_unsigned_id_cannot_take_one_that_the_inbox_makes,
    a_skipped_event_is_new_again_once_it_cannot_be_replayed,
    tenants_keep_their_ids_apart,
    a_key_tells_repeats_and_stored_ids_still_count,
    what_a_database_cannot_hold_fails_no_commit,
);

fn unsigned(id: &str, body: &[u8]) -> Event {
    Event::new(Arrival { repeats: Repeats::IdAndBody, ..arrival(id, body) }).unwrap()
}

fn another_body_under_an_unsigned_id_is_another_event(place: &Place) {
    let mut inbox = place.open();
    let batch = [b"1", b"2", b"1", b"2"].map(|body| unsigned("a", body));
    assert_eq!(inbox.save(&batch), [Saved::New, Saved::New, Saved::Repeat, Saved::Repeat]);
    let later = [b"2", b"3", b"1"].map(|body| unsigned("a", body));
    assert_eq!(place.open().save(&later), [Saved::Repeat, Saved::New, Saved::Repeat]);

    let work = inbox.lease_from(SOURCE, 9);
    let sent: Vec<_> = work.iter().map(|it| (&it.lease.id[..1], it.sender_id.as_deref(), content(it).1)).collect();
    assert_eq!(sent, [("a", None, &b"1"[..]), ("i", Some("a"), b"2"), ("i", Some("a"), b"3")]);
}

fn a_redelivery_earns_only_a_failed_event_one_more_attempt(place: &Place) {
    let mut inbox = Inbox { schedule: "1h".parse().unwrap(), ..place.open() };
    for id in ["failed", "cancelled"] {
        inbox.receive(id);
    }
    inbox.answer(500);
    inbox.wait(HOUR);
    inbox.receive("pending");
    inbox.answer(500);
    inbox.act(Action::Cancel, "cancelled");
    inbox.receive("delivered");
    inbox.answer(204);
    for (status, sent) in [(500, &["failed"][..]), (204, &["failed"]), (204, &[])] {
        for id in ["failed", "failed", "cancelled", "pending", "delivered"] {
            assert_eq!(inbox.receive(id), Saved::Repeat);
        }
        assert_eq!(inbox.send(status), sent);
        assert_eq!(inbox.answer(204), 0);
    }
}

fn a_key_tells_repeats_and_stored_ids_still_count(place: &Place) {
    let mut inbox = place.open();
    assert_eq!(inbox.take(arrival("old", b"1")), Saved::New);
    for (id, key, body, saved) in [
        ("a", "first", b"1", Saved::New),
        ("b", "first", b"2", Saved::Variant),
        ("a", "second", b"1", Saved::New),
        ("old", "third", b"1", Saved::Repeat),
        ("old", "fourth", b"2", Saved::New),
    ] {
        assert_eq!(inbox.take(Arrival { repeats: Repeats::Key(key.into()), ..arrival(id, body) }), saved, "{id} {key}");
    }
}

fn a_few_other_bodies_under_a_known_key_are_kept_and_not_sent(place: &Place) {
    let mut inbox = place.open();
    let saved = inbox.save(&b"001123".map(|byte| event(SOURCE, "a", &[byte])));
    assert_eq!(saved, [Saved::New, Saved::Repeat, Saved::Variant, Saved::Repeat, Saved::Variant, Saved::Variant]);
    let saved = place.open().save(&b"4561".map(|byte| event(SOURCE, "a", &[byte])));
    assert_eq!(saved, [Saved::Variant, Saved::Variant, Saved::VariantNotKept, Saved::Repeat]);
    assert_eq!(inbox.send(204), ["a"]);

    let first = inbox.get("a");
    let variants = inspect::relatives(&mut inbox.database, &first).unwrap();
    assert_eq!((first.repeats, variants.len()), (9, 5));
    assert!(variants.iter().all(|it| it.is(State::Skipped) && it.repeat_of.as_deref() == Some("a")));
    assert_eq!(inbox.apply(Action::Replay, Target::All(Filter::default())).deliveries, 1);
    let skipped = Filter { state: Some(State::Skipped), ..Filter::default() };
    assert_eq!(inbox.apply(Action::Replay, Target::All(skipped)).deliveries, 0);
    assert_eq!(inbox.act(Action::Erase, "a").events, 6);
    assert_eq!((inbox.take(arrival("a", b"7")), inbox.count("hookseal_payloads")), (Saved::Repeat, 0));
}

fn an_unsigned_id_cannot_take_one_that_the_inbox_makes(place: &Place) {
    let genuine = unsigned("a", b"2");
    let events = [unsigned("a", b"1"), unsigned(&genuine.second_id(), b"1"), genuine];
    assert_eq!(place.open().save(&events), [Saved::New; 3]);
}

fn a_skipped_event_is_new_again_once_it_cannot_be_replayed(place: &Place) {
    let mut inbox = place.open();
    for id in ["unwanted", "erased"] {
        assert_eq!(inbox.take(Arrival { courses: Vec::new(), ..arrival(id, b"") }), Saved::Skipped);
    }
    inbox.act(Action::Erase, "erased");
    assert_eq!(retention::prune(&mut inbox.database, &Address::nowhere(SOURCE), START + 1).unwrap(), 2);
    assert_eq!(inbox.forget(START - HOUR), 1);
    assert_eq!(["unwanted", "erased"].map(|id| inbox.take(arrival(id, b""))), [Saved::New, Saved::Repeat]);
}

fn tenants_keep_their_ids_apart(place: &Place) {
    let mut inbox = place.open();
    for saved in [Saved::New, Saved::Repeat] {
        for (tenant, id) in [("a", "b:c"), ("a:b", "c"), ("a.example", "c")] {
            assert_eq!(inbox.take(Arrival { tenant: Some(tenant), ..arrival(id, b"") }), saved);
        }
    }
    assert_eq!(inbox.ids(None), ["a%2Eexample:c", "a%3Ab:c", "a:b:c"]);
    for id in ["b:c", "a:shop~b%3Ac"] {
        assert_eq!(inbox.get(id).id, "a:b:c");
    }
}

fn what_a_database_cannot_hold_fails_no_commit(place: &Place) {
    let mut inbox = place.open();
    let long: String = (0..10_000).map(|_| rand::random_range('a'..='z')).collect();
    let events = ["a\0b", "a\nb", &long, "plain"].map(|text| Arrival { event_type: Some(text), ..arrival(text, b"") });
    let events = events.map(|arrival| Event::new(arrival).unwrap());
    assert_eq!(inbox.save(&events), [Saved::New; 4]);
    assert_eq!(inbox.save(&events), [Saved::Repeat; 4]);
    assert_eq!(inbox.answer(204), 4);
}

#[test]
fn ids_are_remembered_before_while_and_after_they_are_filed() {
    let place = Place::sqlite();
    let events: Vec<_> = (0..3000).map(|number| event(SOURCE, &number.to_string(), b"")).collect();
    let mut inbox = place.open();
    inbox.save(&events);
    for _ in 0..4 {
        assert!(!inbox.save(&events).contains(&Saved::New));
        assert!(!place.open().save(&events).contains(&Saved::New));
        assert_eq!(inbox.get("1234").id, "1234");
        inbox.database.write_with_ids(Commit::Bookkeeping, |sql, ids| ids.unwrap().file_some(sql)).unwrap();
    }
    assert_eq!(inbox.count("hookseal_ids"), 3000);
    assert_eq!(inbox.answer(204), 100);
    assert_eq!(inbox.prune(SOURCE, START + 1), 100);
    assert_eq!(inbox.forget(START + 1), 100);
    assert_eq!((inbox.count("hookseal_ids"), inbox.receive("0")), (2900, Saved::New));
}

#[test]
fn an_id_that_is_forgotten_before_it_is_filed_leaves_no_row() {
    let place = Place::sqlite();
    let mut inbox = place.open();
    inbox.receive("a");
    assert_eq!((inbox.answer(204), inbox.prune(SOURCE, START + 1), inbox.forget(START + 1)), (1, 1, 1));
    inbox.database.write_with_ids(Commit::Bookkeeping, |sql, ids| ids.unwrap().file_all(sql)).unwrap();
    assert_eq!(inbox.count("hookseal_ids"), 0);
}
