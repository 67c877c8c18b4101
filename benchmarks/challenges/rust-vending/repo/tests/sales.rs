use vending::{Machine, Refusal};

fn holding(coins: &[u32]) -> Machine {
    let mut machine = Machine::default();
    machine.shelf.refill("A1", 140, 3);
    machine.coins.add(coins);
    machine
}

#[test]
fn a_sale_with_change() {
    let mut machine = holding(&[10, 20, 50]);
    assert_eq!(machine.buy("A1", &[200]), Ok(vec![50, 10]));
    assert_eq!((machine.shelf.count("A1"), machine.coins.total()), (2, 220));
}

#[test]
fn too_little_money_or_an_empty_slot() {
    assert_eq!(holding(&[]).buy("A1", &[100]), Err(Refusal::TooLittle));
    assert_eq!(holding(&[]).buy("B2", &[100]), Err(Refusal::SoldOut));
}

#[test]
fn a_refusal_changes_nothing() {
    let mut machine = holding(&[50]);
    assert_eq!(machine.buy("A1", &[200]), Err(Refusal::NoChange));
    assert_eq!(machine, holding(&[50]));
}

#[test]
fn sixty_cents_in_twenties() {
    assert_eq!(
        holding(&[50, 20, 20, 20]).buy("A1", &[200]),
        Ok(vec![20, 20, 20])
    );
}

#[test]
fn topping_up_a_slot() {
    let mut machine = holding(&[]);
    machine.shelf.refill("A1", 140, 5);
    assert_eq!(machine.shelf.count("A1"), 8);
}
