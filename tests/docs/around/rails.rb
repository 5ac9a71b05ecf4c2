# frozen_string_literal: true

require "./tests/docs/around/rails_app"
require "active_support/testing/autorun"
require_relative "webhooks_controller"

ActionDispatch::IntegrationTest.app = Rails.application

# EXAMPLE
