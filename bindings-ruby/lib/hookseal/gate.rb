# frozen_string_literal: true

require "stringio"
require_relative "input"

module Hookseal
  # Takes a Rack request through the core, for Middleware and Controller.
  class Gate
    def initialize(verifier, max_body_bytes: nil, url: nil, on_refusal: nil, explain: nil, **unknown)
      raise Native.unknown_option(unknown.keys.first.to_s) unless unknown.empty?

      @verifier = checked("verifier", verifier, Verifier)
      @url = url.nil? ? nil : checked("url", url, String)
      @on_refusal = on_refusal && checked("on_refusal", on_refusal, Proc)
      @limit = Native.max_body_bytes(max_body_bytes)
      @explain = explain
    end

    # The Outcome. The block calls one of the application's functions, with any arguments before the request.
    def receive(env, &)
      reading = Native::Reading.new(@limit, env.slice(*Input::FRAMING), @explain)
      input = Input.new(env)
      outcome = input.read(reading) || decide(reading, input, env, &)
      admit(outcome, env) if outcome.delivery
      report(outcome.error, env, &) if outcome.error
      outcome
    end

    private

    def checked(name, given, type)
      return given if given.is_a?(type) || given.respond_to?(:call)

      raise TypeError, "#{name} must be a #{type} or callable, not #{given.class}"
    end

    def decide(reading, input, env)
      # The functions may read the body too, as Rails' params does.
      env["rack.input"] = StringIO.new(input.bytes.dup)
      verifier = @verifier.is_a?(Verifier) ? @verifier : yield(@verifier)
      url = verifier && (@url.respond_to?(:call) ? yield(@url) : @url)
      sent_method = env["rack.methodoverride.original_method"] || env["REQUEST_METHOD"]
      reading.decide(input.stream, native(verifier), env, input.bytes, [url, env["QUERY_STRING"], sent_method])
    end

    def native(verifier)
      return unless verifier
      return verifier.__send__(:native) if verifier.is_a?(Verifier)

      raise TypeError, "verifier must return a #{Verifier} or nil, not #{verifier.class}"
    end

    def admit(outcome, env)
      env["hookseal.delivery"] = outcome.delivery
      env["hookseal.outcome"] = outcome
      env["rack.input"] = StringIO.new(outcome.delivery.body.dup)
      env["CONTENT_LENGTH"] = outcome.delivery.body.bytesize.to_s
    end

    # Not rack.logger, which Sinatra sets to one that drops everything unless logging is enabled.
    def report(error, env)
      return yield(@on_refusal, error) if @on_refusal

      line = "hookseal refused a request: #{error.code}: #{error.message}"
      rails_logger = env["action_dispatch.logger"]
      rails_logger ? rails_logger.warn(line) : env["rack.errors"].puts(line)
    end
  end

  private_constant :Gate
end
