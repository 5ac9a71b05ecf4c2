# frozen_string_literal: true

require "./tests/docs/around/rails_app"

# EXAMPLE

secrets = [ENV.fetch("GITHUB_WEBHOOK_SECRET"), "another secret"]
puts secrets.map { |secret| status_of("/webhooks", Hookseal::Signer.new(secret, provider: :github)) }.join(" ")
