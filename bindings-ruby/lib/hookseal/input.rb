# frozen_string_literal: true

require "stringio"

module Hookseal
  # Reads rack.input for as long as the core asks. In Rack 3 it may be absent, or unable to rewind.
  class Input
    FRAMING = %w[CONTENT_LENGTH HTTP_TRANSFER_ENCODING HTTP_CONTENT_ENCODING].freeze
    CHUNK_BYTES = 64 * 1024

    # What has been read, and the state of the stream as a constant of Native::Reading.
    attr_reader :bytes, :stream

    def initialize(env)
      @io = env["rack.input"] || StringIO.new
      @closed = @io.respond_to?(:closed?) && @io.closed?
      @bytes = "".b
      @stream = Native::Reading::OPEN
      return if (@rewound = rewind)

      # The copies that Rails and Rack keep of a body that they have read.
      kept = env["RAW_POST_DATA"] || env["rack.request.form_vars"]
      @bytes = kept.b if kept
      @stream = Native::Reading::KEPT if kept
    end

    # An Outcome if the request is answered before its body is judged.
    def read(reading)
      loop do
        step = reading.step(@bytes.bytesize, @stream)
        return step unless step.is_a?(Integer)

        take([step, CHUNK_BYTES].min)
      end
    end

    private

    def rewind
      @io.respond_to?(:rewind) && @io.rewind != false
    rescue IOError, SystemCallError
      false
    end

    def take(count)
      chunk = @io.read(count).to_s
      return @bytes << chunk.b unless chunk.empty?

      # Only a rewound stream shows that an empty body was sent so. None shows why a body ends early.
      @stream = @rewound && @bytes.empty? ? Native::Reading::ENDED : Native::Reading::ENDED_UNSURE
    rescue IOError, SystemCallError
      @stream = @closed ? Native::Reading::CONSUMED : Native::Reading::BROKEN
    end
  end

  private_constant :Input
end
