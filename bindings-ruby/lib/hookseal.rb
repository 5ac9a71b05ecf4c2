# frozen_string_literal: true

require_relative "hookseal/errors"
require_relative "hookseal/delivery"
require_relative "hookseal/outcome"
require_relative "hookseal/native"
require_relative "hookseal/explanation"
require_relative "hookseal/verifier"
require_relative "hookseal/signer"

# Verifies webhook signatures.
module Hookseal
  autoload :Middleware, File.expand_path("hookseal/middleware", File.dirname(__FILE__))
  autoload :Controller, File.expand_path("hookseal/controller", File.dirname(__FILE__))

  # Whether a Standard Webhook is genuine and fresh. A Verifier is faster, and says why not.
  def self.verify_webhook(secret, headers, body, now: nil) = Native.verify_webhook(secret, headers, body, now)

  # The names that the +provider+ option takes.
  def self.providers = Native.providers

  # A new +whsec_+ secret.
  def self.generate_secret = Native.generate_secret

  # A new Ed25519 pair: the +whsk_+ signing key, then the +whpk_+ public key.
  def self.generate_key_pair = Native.generate_key_pair
end

ActiveSupport.on_load(:action_controller) { include Hookseal::Controller } if defined?(ActiveSupport.on_load)
