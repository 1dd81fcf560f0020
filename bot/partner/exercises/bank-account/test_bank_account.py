import pytest


def test_an_account_starts_with_the_amount_given():
    assert Account(50).balance == 50
    assert Account().balance == 0


def test_deposits_add_up():
    account = Account()
    account.deposit(20)
    account.deposit(5)
    assert account.balance == 25


def test_a_withdrawal_lowers_the_balance():
    account = Account(50)
    account.withdraw(20)
    assert account.balance == 30


def test_the_whole_balance_can_be_withdrawn():
    account = Account(50)
    account.withdraw(50)
    assert account.balance == 0


def test_withdrawing_too_much_is_refused():
    account = Account(50)
    with pytest.raises(ValueError):
        account.withdraw(51)
    assert account.balance == 50


def test_an_amount_of_zero_or_less_is_refused():
    account = Account(50)
    with pytest.raises(ValueError):
        account.deposit(0)
    with pytest.raises(ValueError):
        account.withdraw(-5)
    assert account.balance == 50
