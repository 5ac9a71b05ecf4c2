# frozen_string_literal: true

# What a new Rails application has, and the routes that the docs name.

ENV["RAILS_ENV"] = "production"
require "rails"
require "action_controller/railtie"
require "hookseal"

# Errors are raised, so that an example which fails shows why.
class Application < Rails::Application
  config.root = Dir.tmpdir
  config.eager_load = false
  config.cache_classes = true
  config.cache_store = :null_store
  config.hosts.clear
  config.secret_key_base = "unused"
  config.logger = Logger.new($stderr)
  config.action_dispatch.show_exceptions = false

  routes.append do
    post "/webhooks", to: "webhooks#create"
    post "/webhooks/:account", to: "account_webhooks#create"
  end
end

Application.initialize!

class ApplicationController < ActionController::Base
  protect_from_forgery with: :exception
end

def status_of(path, signer)
  ActionDispatch::Integration::Session.new(Rails.application).post(path, params: "{}", headers: signer.sign("{}"))
end
