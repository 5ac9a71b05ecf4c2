use std::thread;

use super::*;

on_both_stores!(
    a_lease_holds_whatever_another_inbox_thinks_the_time_is,
    a_late_failure_does_not_disturb_the_next_holder,
    a_late_success_counts,
    a_result_recorded_twice_counts_once,
    inboxes_that_race_store_and_lease_each_event_once,
);

fn a_lease_holds_whatever_another_inbox_thinks_the_time_is(place: &Place) {
    let (mut first, mut second) = (place.open(), Inbox { now: START + 1000 * HOUR, ..place.open() });
    first.receive("a");
    assert_eq!(first.lease().len(), 1);
    second.retry("a");
    assert!(second.lease().is_empty());
    place.script(EXPIRE_LEASES);
    assert_eq!(second.lease()[0].number, 2);
}

fn two_holders(place: &Place) -> (Inbox, Lease, Lease) {
    let mut inbox = place.open();
    inbox.receive("a");
    let old = inbox.lease().remove(0);
    place.script(EXPIRE_LEASES);
    let new = inbox.lease().remove(0);
    (inbox, old, new)
}

fn a_late_failure_does_not_disturb_the_next_holder(place: &Place) {
    let (mut inbox, old, new) = two_holders(place);
    inbox.report(&old, 500);
    inbox.now += HOUR;
    assert!(inbox.lease().is_empty());
    inbox.report(&new, 500);
    assert_eq!(inbox.get("a").next_attempt_at, Some(inbox.now + 5 * SECOND));
}

fn a_late_success_counts(place: &Place) {
    let (mut inbox, old, new) = two_holders(place);
    inbox.report(&old, 204);
    inbox.report(&new, 500);
    let event = inbox.get("a");
    assert_eq!((&*event.state, event.next_attempt_at), ("delivered", None));
}

fn a_result_recorded_twice_counts_once(place: &Place) {
    let mut inbox = place.open();
    inbox.receive("a");
    let lease = inbox.lease().remove(0);
    inbox.report(&lease, 500);
    inbox.report(&lease, 500);
    inbox.now += 5 * SECOND;
    inbox.answer(500);
    assert_eq!(inbox.get("a").next_attempt_at, Some(inbox.now + 5 * MINUTE));
}

fn inboxes_that_race_store_and_lease_each_event_once(place: &Place) {
    let race = |is_backwards: bool| {
        let mut inbox = place.open();
        let mut events: Vec<_> = (0..100).map(|number| event(SOURCE, &number.to_string(), b"")).collect();
        if is_backwards {
            events.reverse();
        }
        let saved = inbox.save(&events);
        let leased: Vec<_> = (0..20).flat_map(|_| inbox.lease_from(SOURCE, 5)).map(|work| work.lease.id).collect();
        (saved.into_iter().filter(|&saved| saved == Saved::New).count(), leased)
    };
    let results = thread::scope(|scope| {
        [false, true, false, true]
            .map(|is_backwards| scope.spawn(move || race(is_backwards)))
            .map(|it| it.join().unwrap())
    });
    assert_eq!(results.iter().map(|(new, _)| new).sum::<usize>(), 100);
    let mut leased: Vec<u32> = results.iter().flat_map(|(_, ids)| ids).map(|id| id.parse().unwrap()).collect();
    leased.sort_unstable();
    assert_eq!(leased, (0..100).collect::<Vec<_>>());
}
