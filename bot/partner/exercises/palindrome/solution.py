def is_palindrome(text):
    kept = []
    for character in text.lower():
        if character.isalnum():
            kept.append(character)
    return kept == kept[::-1]
