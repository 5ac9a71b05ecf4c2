# frozen_string_literal: true

require_relative "../hookseal"
require_relative "gate"

module Hookseal
  # Rack middleware that lets only genuine events through, with their Delivery in <tt>env["hookseal.delivery"]</tt>.
  #
  #   use Hookseal::Middleware, Hookseal::Verifier.new(ENV["HOOKSEAL_SECRET"]), path: "/webhooks"
  class Middleware
    # +verifier+ is a Verifier, or a callable from the Rack env to a Verifier or nil.
    def initialize(app, verifier, path: "/", **options)
      @app = app
      @gate = Gate.new(verifier, **options)
      @path = Native::GuardedPath.new(path, defined?(::ActionDispatch))
    end

    def call(env)
      return @app.call(env) unless @path.cover?(env["SCRIPT_NAME"].to_s, env["PATH_INFO"].to_s)

      outcome = @gate.receive(env) { |function, *arguments| function.call(*arguments, env) }
      return @app.call(env) if outcome.delivery

      status, headers, body = outcome.to_rack
      [status, headers, env["REQUEST_METHOD"] == "HEAD" ? [] : body]
    end
  end
end
