# frozen_string_literal: true

require "./tests/docs/around/rails_app"

SECRET = Hookseal.generate_secret
Account = Struct.new(:webhook_secret) do
  def self.find_by(slug:) = (new(SECRET) if slug == "acme")
end

# EXAMPLE

puts %w[acme other].map { |account| status_of("/webhooks/#{account}", Hookseal::Signer.new(SECRET)) }.join(" ")
