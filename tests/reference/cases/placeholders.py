"""What stands in a deployment file where a secret should be, and secrets that only look like it."""

from .common import verify
from .senders import JSON, SENDERS, github

UNFILLED = {
    "a variable in braces": "${GITHUB_SECRET}",
    "a variable with a default": "${SECRET:-changeme}",
    "a workflow's expression": "${{ secrets.WEBHOOK }}",
    "a variable in parentheses": "$(SECRET)",
    "a bare variable": "$WEBHOOK_SECRET_2",
    "a Windows variable": "%WEBHOOK_SECRET%",
    "a PowerShell variable": "$env:Secret",
    "a Helm value": "{{ .Values.secret }}",
    "an ERB tag": '<%= ENV["SECRET"] %>',
    "a Ruby interpolation": "#{secret}",
    "a Symfony parameter": "%env(SECRET)%",
    "an instruction": "<your secret>",
    "an instruction with punctuation": "<your secret (from the dashboard)>",
    "a variable that Compose left escaped": "$${SECRET}",
    "a variable in two pairs of quotes": "'\"${SECRET}\"'",
    "nothing in two pairs of quotes": "'\"\"'",
    "a comment with a tab": "#\tpaste it here",
    "a comment with two hashes": "## paste it here",
    "a 1Password reference": "op://vault/item/field",
    "a Key Vault reference": "@Microsoft.KeyVault(SecretName=hook)",
    "an ARN": "arn:aws:secretsmanager:eu-west-1:1:secret:hook",
    "a comment": "# paste the signing secret here",
    "a variable in quotes": ' "${SECRET}"\n',
    "a variable after the prefix": "whsec_${SECRET}",
    "a variable and a comment": "${SECRET} # staging",
    "changeme and a comment": "changeme # before the first deploy",
}
REAL = {
    "a dollar inside": "pa$WORD",
    "a dollar in front": "$2b$12$Qm9v",
    "a variable inside": "a${B}c",
    "a hash in front": "#9fK2x",
    "a hash inside": "abc # 123",
    "one pair of braces": "{8f14e45f-ceea}",
    "percent signs": "%a9Z%",
    "angle brackets": "<k$7!x>",
    "a word that holds null": "nullable",
}


def cases():
    sender = SENDERS["github"]
    for secrets, expect in ((UNFILLED, "invalid_secret"), (REAL, "ok")):
        for what, secret in secrets.items():
            headers = [list(pair) for pair in github(secret, None, JSON).items()]
            yield sender.case(verify, what, expect, headers, secrets=secret)
    yield sender.case(verify, "one fails the list", "invalid_secret", secrets=[sender.pairs[0][0], "${OLD_SECRET}"])
    yield verify("As text for Standard Webhooks", "invalid_secret", secrets="${SECRET}", provider="standard-text")
    yield verify("For Polar", "invalid_secret", secrets="whsec_$SECRET", provider="polar")
    yield verify("For a description", "invalid_secret", [], secrets="$(SECRET)", scheme='{"header": "Sig"}')
