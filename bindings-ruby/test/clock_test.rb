# frozen_string_literal: true

require_relative "rack_helper"
require "active_support/all"
require "active_support/testing/time_helpers"
require "timecop"

class ClockTest < RackTest
  include ActiveSupport::Testing::TimeHelpers

  THEN = 1_700_000_000

  def assert_the_time_is_then
    headers = signed(timestamp: THEN)
    assert_equal headers, signed
    assert_equal THEN, verifier.verify(headers, BODY).timestamp
    assert_equal :ok, verifier.explain(headers, BODY).code
    assert Hookseal.verify_webhook(SECRET, headers, BODY)
    assert verifier.receive(headers, BODY).delivery
    assert_equal 200, guarded.call(request(headers:)).first
  end

  def test_timecop = Timecop.freeze(Time.at(THEN)) { assert_the_time_is_then }

  def test_travel_to = travel_to(Time.at(THEN)) { assert_the_time_is_then }
end
